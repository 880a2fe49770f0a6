#include "ui/models/step_navigation.h"

namespace lowerdeck {

Cursor cursorEndingAt(int64_t state) {
  return state == 0 ? Cursor::atSource() : Cursor::atStep(state - 1);
}

int64_t passIndexOf(const Timeline& timeline, const Cursor& cursor) {
  if (cursor.kind == Cursor::Kind::Source) return -1;
  if (cursor.kind == Cursor::Kind::Pass) return cursor.index;
  return &timeline.passOf(cursor.index) - timeline.passes().data();
}

std::optional<Cursor> previousStep(const Timeline& /*timeline*/, const Cursor& cursor) {
  if (cursor.kind == Cursor::Kind::Source) return std::nullopt;
  return cursorEndingAt(cursor.before);
}

std::optional<Cursor> nextStep(const Timeline& timeline, const Cursor& cursor) {
  const int64_t index = cursor.kind == Cursor::Kind::Step ? cursor.after : cursor.before;
  if (index >= timeline.stepCount()) return std::nullopt;
  return Cursor::atStep(index);
}

std::optional<Cursor> previousPass(const Timeline& timeline, const Cursor& cursor) {
  if (cursor.kind == Cursor::Kind::Source) return std::nullopt;
  const int64_t index = passIndexOf(timeline, cursor) - (cursor.kind == Cursor::Kind::Pass ? 1 : 0);
  return index < 0 ? Cursor::atSource() : Cursor::atPass(timeline, index);
}

std::optional<Cursor> nextPass(const Timeline& timeline, const Cursor& cursor) {
  const int64_t index = passIndexOf(timeline, cursor) + 1;
  if (index >= std::ssize(timeline.passes())) return std::nullopt;
  return Cursor::atPass(timeline, index);
}

std::optional<Cursor> backToSource(const Timeline& /*timeline*/, const Cursor& cursor) {
  if (cursor.kind == Cursor::Kind::Source) return std::nullopt;
  return Cursor::atSource();
}

std::optional<Cursor> lastStep(const Timeline& timeline, const Cursor& cursor) {
  const Cursor last = cursorEndingAt(timeline.stepCount());
  if (last == cursor) return std::nullopt;
  return last;
}

}  // namespace lowerdeck
