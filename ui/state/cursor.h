#pragma once

#include "core/rewrite/timeline.h"

namespace lowerdeck {

// The part of the timeline that is on show: it leads from graphAt(before) to graphAt(after).
struct Cursor {
  enum class Kind { Source, Step, Pass, Range };

  Kind kind = Kind::Source;
  int64_t index = 0;  // Of the step, of the pass, or of a range's last step.
  int64_t before = 0;
  int64_t after = 0;

  static Cursor atSource() { return {}; }
  static Cursor atStep(int64_t index) { return {Kind::Step, index, index, index + 1}; }
  static Cursor atPass(const Timeline& timeline, int64_t index) {
    const PassRecord& pass = timeline.passes().at(index);
    return {Kind::Pass, index, pass.begin, pass.end};
  }
  // From the earlier of two states to the later. If they are one step apart, it is that step; if
  // they are the same, the step that leads there.
  static Cursor between(int64_t oneState, int64_t otherState);

  bool operator==(const Cursor&) const = default;
};

// The same place in another timeline of the same source, or the nearest that it has.
Cursor carriedOver(const Cursor& cursor, const Timeline& from, const Timeline& to);

}  // namespace lowerdeck
