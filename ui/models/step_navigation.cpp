#include "ui/models/step_navigation.h"

#include <algorithm>

#include "core/rules/housekeeping.h"

namespace lowerdeck {

Cursor cursorEndingAt(int64_t state) {
  return state == 0 ? Cursor::atSource() : Cursor::atStep(state - 1);
}

int64_t passIndexOf(const Timeline& timeline, const Cursor& cursor) {
  if (cursor.kind == Cursor::Kind::Source) return -1;
  if (cursor.kind == Cursor::Kind::Pass) return cursor.index;
  return &timeline.passOf(cursor.index) - timeline.passes().data();
}

int64_t stateAhead(const Cursor& cursor) {
  return cursor.kind == Cursor::Kind::Step ? cursor.after : cursor.before;
}

std::optional<Cursor> previousStep(const Timeline& /*timeline*/, const Cursor& cursor) {
  if (cursor.kind == Cursor::Kind::Source) return std::nullopt;
  return cursorEndingAt(cursor.before);
}

std::optional<Cursor> nextStep(const Timeline& timeline, const Cursor& cursor) {
  const int64_t index = stateAhead(cursor);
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

std::optional<Cursor> previousMainStep(const Timeline& timeline, const Cursor& cursor) {
  if (cursor.kind == Cursor::Kind::Source) return std::nullopt;
  int64_t state = cursor.before;
  while (state > 0 && isHousekeeping(timeline.step(state - 1).rule)) --state;
  return cursorEndingAt(state);
}

std::optional<Cursor> nextMainStep(const Timeline& timeline, const Cursor& cursor) {
  for (int64_t index = stateAhead(cursor); index < timeline.stepCount(); ++index) {
    if (!isHousekeeping(timeline.step(index).rule)) return Cursor::atStep(index);
  }
  return std::nullopt;
}

Cursor spanOf(const Cursor& one, const Cursor& other) {
  return Cursor::between(std::min(one.before, other.before), std::max(one.after, other.after));
}

}  // namespace lowerdeck
