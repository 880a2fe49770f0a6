#pragma once

#include <QTimer>
#include <optional>

#include "ui/state/cursor.h"

namespace lowerdeck {

class Document;

// The ways through the timeline that have a memory: playing, skipping, and the marked state.
class Stepper : public QObject {
  Q_OBJECT

 public:
  Stepper(Document& document, QObject* parent);

  // Each gives null where there is nowhere to go.
  std::optional<Cursor> next() const;
  std::optional<Cursor> previous() const;
  void setSkipsHousekeeping(bool skips);

  // To the next or previous step that touches the inspected node, which it selects.
  void followNode(bool forwards);
  bool canFollowNode(bool forwards) const { return stepOfNode(forwards).has_value(); }

  // It stops at the end, and when anything else moves the cursor. From the end it starts over.
  void setPlaying(bool playing);
  bool isPlaying() const { return timer_.isActive(); }
  void setPace(int millisecondsPerStep) { timer_.setInterval(millisecondsPerStep); }

  // The state that compareWithMark() starts from. At first it is the source.
  int64_t mark() const { return mark_; }
  void markHere();
  void compareWithMark();

 signals:
  // Any of the answers above may have changed.
  void changed();

 private:
  NodeId inspectedId() const;
  std::optional<int64_t> stepOfNode(bool forwards) const;
  void advance();

  Document& document_;
  QTimer timer_;
  bool advancing_ = false;
  bool skipsHousekeeping_ = false;
  int64_t mark_ = 0;
};

}  // namespace lowerdeck
