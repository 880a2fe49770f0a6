#include "ui/state/cursor.h"

#include <algorithm>

namespace lowerdeck {

namespace {

// The same distance into the same pass, or that pass's end.
int64_t carriedState(int64_t state, const Timeline& from, const Timeline& to) {
  if (state == 0) return 0;
  const PassRecord& old = from.passOf(state - 1);
  const PassRecord* pass = to.findPass(old.info.name);
  if (!pass) return to.stepCount();
  return state == old.end ? pass->end : std::min(pass->begin + state - old.begin, pass->end);
}

}  // namespace

Cursor Cursor::between(int64_t oneState, int64_t otherState) {
  const auto [before, after] = std::minmax(oneState, otherState);
  if (after == 0) return atSource();
  return after - before <= 1 ? atStep(after - 1) : Cursor{Kind::Range, after - 1, before, after};
}

Cursor carriedOver(const Cursor& cursor, const Timeline& from, const Timeline& to) {
  if (cursor.kind == Cursor::Kind::Source || to.passes().empty()) return Cursor::atSource();
  if (cursor.kind == Cursor::Kind::Range) {
    return Cursor::between(carriedState(cursor.before, from, to),
                           carriedState(cursor.after, from, to));
  }

  const bool onStep = cursor.kind == Cursor::Kind::Step;
  const PassRecord& old = onStep ? from.passOf(cursor.index) : from.passes().at(cursor.index);
  const PassRecord* pass = to.findPass(old.info.name);
  if (!pass && old.info.name == kEditPass.name) return Cursor::atSource();
  if (!pass) return Cursor::atPass(to, std::ssize(to.passes()) - 1);
  if (!onStep || pass->begin == pass->end) return Cursor::atPass(to, pass - to.passes().data());
  return Cursor::atStep(std::min(pass->begin + cursor.index - old.begin, pass->end - 1));
}

}  // namespace lowerdeck
