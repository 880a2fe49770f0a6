#pragma once

#include <QStringList>
#include <vector>

#include "core/project/conversion.h"

namespace lowerdeck {

// The rows of the list of steps, as a tree. No row has more than some hundred children, so that
// opening one is instant however long the timeline is.
struct StepOutline {
  enum class Kind {
    Root,
    Source,
    Blockers,
    Blocker,
    Pass,
    Step,
    LeftAlone,
    Declined,
    Housekeeping,  // A run of steps that only clear up.
    Part,          // A stretch of a list that is too long to show at once.
  };

  struct Row {
    Kind kind = Kind::Root;
    int64_t pass = 0;
    // The steps, near misses or blockers that it stands for lie in [item, end).
    int64_t item = 0;
    int64_t end = 0;
    int64_t count = 0;  // Those of them that the filter keeps.
    int parent = 0;
    int position = 0;  // Among its parent's children.
    std::vector<int> children;
  };

  std::vector<Row> rows{1};    // The root comes first.
  std::vector<int> rowOfStep;  // 0 where the filter hides the step.
  bool filtered = false;

  // Whether the row is, or holds, steps.
  bool isSteps(const Row& row) const;
};

// Keeps the rows that have all the words: in their own text, or at the start of a word of their
// rule's title or their reason. It fails only when it is cancelled.
Result<StepOutline> outlineOf(const Conversion& conversion, const QStringList& words,
                              const Task& task);

// What the row of a step, a near miss or a blocker says.
struct RowWords {
  QString label;  // "Fold into ", or nothing.
  QString name;
  QString rule;
  QString reason;
};
RowWords wordsOf(const Conversion& conversion, const StepOutline::Row& row);

}  // namespace lowerdeck
