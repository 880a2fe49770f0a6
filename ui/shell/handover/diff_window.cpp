#include "ui/shell/handover/diff_window.h"

#include <fmt/format.h>

#include <QBoxLayout>
#include <QCheckBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QPushButton>

#include "core/diff/diff_timeline.h"
#include "core/project/recipe_options.h"
#include "ui/panels/diff/diff_view.h"
#include "ui/shell/path_field.h"
#include "ui/shell/samples_dialog.h"
#include "ui/theme/divider.h"
#include "ui/theme/labels.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {
namespace {

QLineEdit* makeNumbersField(const QString& name, const std::vector<double>& numbers) {
  auto* field = new QLineEdit(qText(fmt::format("{}", fmt::join(numbers, ", "))));
  field->setAccessibleName(name);
  field->setToolTip("Pictures become (pixel − mean) / std. One value, or one for each channel.");
  return field;
}

QString summaryText(const DiffReport& report) {
  const std::string nodes = summaryOf(report.diff->graphs) + ".";
  return qText(report.parting ? nodes + " " + partingText(*report.diff, *report.parting) : nodes);
}

}  // namespace

DiffWindow::DiffWindow(JobRunner& jobs, Recipe recipe, QWidget* parent)
    : QDialog(parent, Qt::Window),
      recipe_(std::move(recipe)),
      first_(new PathField("First file", recipe_.model, "An .onnx, .tflite or .mnn")),
      second_(new PathField("Second file", {}, "An .onnx, .tflite or .mnn")),
      samples_(new PathField("Samples", recipe_.samples,
                             "Optional: finds the first result that differs")),
      mean_(makeNumbersField("Mean", recipe_.preprocessing.mean)),
      std_(makeNumbersField("Std", recipe_.preprocessing.std)),
      bgr_(new QCheckBox("BGR")),
      compare_(new QPushButton("Compare")),
      summary_(new PlainLabel({}, theme::strongFont())),
      view_(new DiffView(jobs)),
      lane_(jobs, "Comparing two files") {
  setWindowTitle("Compare two files");
  setAttribute(Qt::WA_DeleteOnClose);
  summary_->setAccessibleName("Summary");
  summary_->setWordWrap(true);
  summary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  view_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
  fillWith(*this, stackOf({makeForm(), dividerOf(Qt::Horizontal), view_}));
  if (parent) resize(parent->size() - QSize(40, 40));
  say("Choose two models, of any format.");
  connect(compare_, &QPushButton::clicked, this, &DiffWindow::compareOrCancel);
  (recipe_.model.empty() ? first_ : second_)->findChild<QLineEdit*>()->setFocus();
}

QWidget* DiffWindow::makeForm() {
  for (PathField* field : {first_, second_}) {
    field->addBrowseButton("File…", QFileDialog::ExistingFile, "Models (*.onnx *.tflite *.mnn)");
  }
  samples_->addBrowseButton("Folder…", QFileDialog::Directory);
  samples_->addBrowseButton("File…", QFileDialog::ExistingFile,
                            "Arrays (*.npy *.npz);;All files (*)");
  bgr_->setChecked(recipe_.preprocessing.bgr);
  compare_->setDefault(true);
  theme::makePrimary(*compare_);
  auto* options = new QHBoxLayout;
  for (QWidget* widget :
       std::initializer_list<QWidget*>{mean_, new PlainLabel("Std"), std_, bgr_, compare_}) {
    options->addWidget(widget);
  }

  auto* form = new QWidget;
  auto* grid = new QGridLayout(form);
  grid->addWidget(new PlainLabel("First"), 0, 0);
  grid->addWidget(first_, 0, 1);
  grid->addWidget(new PlainLabel("Second"), 0, 2);
  grid->addWidget(second_, 0, 3);
  grid->addWidget(new PlainLabel("Samples"), 1, 0);
  grid->addWidget(samples_, 1, 1);
  grid->addWidget(new PlainLabel("Mean"), 1, 2);
  grid->addLayout(options, 1, 3);
  grid->addWidget(summary_, 2, 0, 1, 4);
  for (const int column : {1, 3}) grid->setColumnStretch(column, 1);
  return form;
}

Result<Recipe> DiffWindow::readForm() const {
  if (first_->path().empty() || second_->path().empty()) return fail("Choose both files.");
  Recipe recipe = recipe_;
  recipe.samples = samples_->path();
  recipe.preprocessing.bgr = bgr_->isChecked();
  TRY(readNormalization(*mean_, *std_, recipe));
  return recipe;
}

void DiffWindow::compareOrCancel() {
  if (lane_.isRunning()) {
    lane_.drop();
    return say("Cancelled.");
  }
  const Result<Recipe> recipe = readForm();
  if (!recipe) return say(qText(recipe.error().message), /*isError=*/true);
  lane_.start(
      [first = first_->path(), second = second_->path()](const Task& task) -> Result<DiffReport> {
        const auto diff = std::make_shared<const FileDiff>(TRY(diffFiles(first, second, task)));
        return DiffReport{diff, std::make_shared<const Timeline>(timelineOf(diff->graphs))};
      },
      [this, recipe = *recipe](const Result<DiffReport>& report) {
        view_->showReport(report.value_or(DiffReport()));
        if (!report) return say(qText(report.error().message), !report.error().cancelled);
        view_->setFocus();
        recipe.samples.empty() ? say(summaryText(*report)) : runSamples(recipe, *report);
      });
  say("Comparing…");
}

void DiffWindow::runSamples(const Recipe& recipe, const DiffReport& report) {
  lane_.start(
      [recipe, diff = report.diff](const Task& task) {
        return findParting(*diff, {recipe.samples, {}, recipe.preprocessing, recipe.streaming},
                           recipe.rounding, task);
      },
      [this, report = DiffReport(report)](Result<Parting> parting) mutable {
        if (!parting) {
          return say(
              summaryText(report) + " The samples were not run: " + qText(parting.error().message),
              !parting.error().cancelled);
        }
        report.parting = std::make_shared<const Parting>(std::move(*parting));
        view_->showReport(report);
        say(summaryText(report));
      });
  say(summaryText(report) + " Running the samples…");
}

void DiffWindow::say(const QString& text, bool isError) {
  summary_->setText(text);
  summary_->setColor(isError ? theme::kBad : theme::kText);
  compare_->setText(lane_.isRunning() ? "Cancel" : "Compare");
}

}  // namespace lowerdeck
