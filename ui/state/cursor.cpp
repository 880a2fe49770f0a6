#include "ui/state/cursor.h"

#include <algorithm>

namespace lowerdeck {

Cursor carriedOver(const Cursor& cursor, const Timeline& from, const Timeline& to) {
  if (cursor.kind == Cursor::Kind::Source || to.passes().empty()) return Cursor::atSource();

  const bool onStep = cursor.kind == Cursor::Kind::Step;
  const PassRecord& old = onStep ? from.passOf(cursor.index) : from.passes().at(cursor.index);
  const PassRecord* pass = to.findPass(old.info.name);
  if (!pass) return Cursor::atPass(to, std::ssize(to.passes()) - 1);
  if (!onStep || pass->begin == pass->end) return Cursor::atPass(to, pass - to.passes().data());
  return Cursor::atStep(std::min(pass->begin + cursor.index - old.begin, pass->end - 1));
}

}  // namespace lowerdeck
