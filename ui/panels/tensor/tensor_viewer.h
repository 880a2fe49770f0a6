#pragma once

#include <QDialog>
#include <vector>

#include "ui/panels/tensor/tensor_subject.h"
#include "ui/state/job_runner.h"
#include "ui/theme/choice_box.h"

class QPushButton;
class QSpinBox;
class QStackedWidget;

namespace lowerdeck {

class PlainLabel;
class SliceBar;
class SliceView;

// A window on some tensors, one at a time. It keeps them as they were when it was opened.
class TensorViewer : public QDialog {
  Q_OBJECT

 public:
  // It starts at the one of that name, or else at the largest constant, or else at the last.
  TensorViewer(JobRunner& jobs, std::vector<TensorSubject> tensors, const QString& name,
               QWidget* parent, int64_t sample = 0);

 private:
  enum class Version { After, Before, Difference };

  // What is asked of the loaded tensors. A job may keep a copy.
  struct Request {
    TensorPair tensors;
    Version version = Version::After;
    bool codes = false;

    const TensorSlice& whole() const;
    // The slice, and the same part of the tensor before if it is to be held against it.
    Result<std::pair<TensorSlice, std::optional<TensorSlice>>> cut(
        const std::vector<AxisRange>& ranges, const Task& task) const;
  };

  QWidget* makeControls();
  QWidget* makeFooter();
  const TensorSubject& subject() const;
  Request request() const;
  void load();
  void adopt(TensorPair tensors);
  void showVersion();
  void showSlice();
  void showProblem(const Error& error);
  void chooseFile(bool whole);
  void save(const QString& path, bool whole);

  std::vector<TensorSubject> tensors_;
  std::optional<TensorPair> loaded_;
  QComboBox* chooser_;
  ChoiceBox<Version>* version_;
  ChoiceBox<bool>* codes_;
  QSpinBox* sample_;
  PlainLabel* origin_;
  SliceBar* slices_;
  PlainLabel* status_;
  QPushButton* saveWhole_;
  QPushButton* saveSlice_;
  PlainLabel* placeholder_;
  SliceView* view_;
  QStackedWidget* pages_;
  JobRunner::Lane loadLane_;
  JobRunner::Lane sliceLane_;
  JobRunner::Lane saveLane_;
};

}  // namespace lowerdeck
