#pragma once

#include <vector>

#include "ui/shell/recipe_dialog.h"
#include "ui/state/job_runner.h"

class QLabel;

namespace lowerdeck {

class PathField;
struct SampleProbe;

// Sets the recipe's mean and std. With both fields empty, they are not stated.
Result<void> readNormalization(const QLineEdit& mean, const QLineEdit& std, Recipe& recipe);

// The samples that calibrate and those that judge, and how pictures and sound become inputs.
class SamplesDialog : public RecipeDialog {
  Q_OBJECT

 public:
  // OK also sets the precision.
  SamplesDialog(Document& document, Precision precision, QWidget* parent = nullptr);

  void accept() override;

 private:
  Result<Recipe> readForm() const override;
  void edited() override;

  PathField* addPath(const QString& label, const std::filesystem::path& path, const QString& hint);
  void addSources();
  void addPreprocessing();
  void addStreaming();
  void addPreview();
  void takePreset();
  void rankPresets(const Recipe& recipe);
  void showProbes(const Result<SampleProbe>& calibration, const Result<SampleProbe>& samples);

  Precision precision_;
  PathField* calibration_ = nullptr;
  PathField* samples_ = nullptr;
  PathField* labels_ = nullptr;
  PathField* classNames_ = nullptr;
  ChoiceBox<const Normalization*>* preset_ = nullptr;
  PlainLabel* ranking_ = nullptr;
  ChoiceBox<bool>* trusted_ = nullptr;
  QLineEdit* mean_ = nullptr;
  QLineEdit* std_ = nullptr;
  ChoiceBox<bool>* bgr_ = nullptr;
  ChoiceBox<Resize>* resize_ = nullptr;
  ChoiceBox<Interpolation>* interpolation_ = nullptr;
  QLineEdit* padValue_ = nullptr;
  QLineEdit* cropFrom_ = nullptr;
  QLineEdit* sampleRate_ = nullptr;
  QLineEdit* hop_ = nullptr;
  QLineEdit* states_ = nullptr;
  std::vector<QLabel*> pictures_;
  PlainLabel* values_ = nullptr;
  JobRunner::Lane lane_;
  JobRunner::Lane rankLane_;
  std::optional<SampleSource> ranked_;  // Without its mean and std, which the ranking ignores.
};

}  // namespace lowerdeck
