#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <functional>
#include <optional>

#include "app/cli/console.h"
#include "app/options/recipe_arguments.h"
#include "core/advise/report/gates.h"
#include "core/advise/tuning/tuning.h"
#include "core/project/conversion.h"

namespace lowerdeck::cli {

enum class ExitStatus {
  Done = 0,
  BadInput = 1,
  WrongUsage = 2,
  FailedCheck = 3,
  Interrupted = 130
};

// What the command line said. Each command declares the part that it takes.
struct Arguments {
  std::filesystem::path input;  // A model or a recipe.
  std::filesystem::path secondInput;
  std::filesystem::path output;
  std::filesystem::path bundle;
  std::filesystem::path dump;
  std::optional<int64_t> step;
  std::filesystem::path runInputs;
  std::filesystem::path report;
  RecipeArguments recipe;
  Gates gates;
  bool skipFindings = false;
  bool reportSamples = false;
  bool tryFixes = false;
  TuningGoal goal;
  size_t point = 0;  // Counted from 1; 0 leaves the choice to the goal.
  bool json = false;
  bool check = false;
  std::string exportFormat;  // Its extension, without the dot.
  bool allTensors = false;
  std::string target = "litert";  // Whose accelerator `inspect` asks about.
  std::string kernels = "fast";
};

struct Command {
  const char* name;
  const char* summary;
  void (*declare)(CLI::App&, Arguments&);
  Result<ExitStatus> (*run)(const Arguments&, Outputs&, Console&);
};

// Each is defined in the file of its name.
extern const Command kConvertCommand;
extern const Command kStepsCommand;
extern const Command kCompareCommand;
extern const Command kTuneCommand;
extern const Command kInspectCommand;
extern const Command kDiffCommand;
extern const Command kRunCommand;
extern const Command kBoardCommand;

void declareModel(CLI::App& command, Arguments& arguments);
// MODEL | RECIPE [OPTIONS]
void declareConversion(CLI::App& command, Arguments& arguments);
void declareJson(CLI::App& command, Arguments& arguments);

// Opens the model, and protects what the command reads. Fails on an option that would do nothing.
Result<Job> openJob(const Arguments& arguments, Outputs& outputs);

// Converts the model and shows the notes.
Result<Conversion> convertWithNotes(const Job& job, Console& console);

}  // namespace lowerdeck::cli
