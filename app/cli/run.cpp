#include "app/cli/command.h"
#include "app/cli/table.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/project/inference.h"
#include "core/project/model_file.h"
#include "core/project/recipe_options.h"
#include "core/project/samples/checked_samples.h"

namespace lowerdeck::cli {
namespace {

void declareRun(CLI::App& command, Arguments& arguments) {
  declareModel(command, arguments);
  command
      .add_option("--inputs", arguments.runInputs,
                  "Arrays by input name, an .npy, pictures or sound")
      ->required()
      ->type_name("IN.npz");
  command.add_option("-o,--output", arguments.output, "The file to write")
      ->required()
      ->type_name("OUT.npz")
      ->check([](const std::string& path) {
        return formatOf(path) ? path + " is a model's name; end it in .npz." : "";
      });
  command.add_flag("--all-tensors", arguments.allTensors, "Also writes every other activation");
  command.add_option("--kernels", arguments.kernels, "The kernels for a .tflite; default: fast")
      ->type_name("fast|reference")
      ->check([](const std::string& name) {
        if (name == "fast" || name == "reference") return std::string();
        return "'" + name + "' is not supported; choose fast or reference.";
      });
  for (const char* name : {"rounding", "input-shape", "dim", "input-value", "signature"})
    addRecipeOption(command, arguments.recipe, name);
  addPreprocessingOptions(command, arguments.recipe);
  addOverwriteOption(command, arguments.recipe);
  addThreadsOption(command, arguments.recipe);
}

Result<ExitStatus> runRun(const Arguments& arguments, Outputs& outputs, Console& console) {
  const Graph file = TRY(openModel(arguments.input));
  Recipe recipe = TRY(resolveRecipe(arguments.input, arguments.recipe));
  const Graph source = TRY(viewFor(file, recipe.passes).context("{}", arguments.input.string()));
  recipe.until = "tidy";

  const Graph model = recipe.passes.changesInputs()
                          ? TRY(convertFloat(source, recipe, console.task())).floatGraph
                          : source;
  const InferenceOptions options{
      recipe.rounding, arguments.allTensors,
      arguments.kernels == "fast" ? KernelSet::Fast : KernelSet::Reference};
  const SampleSet samples =
      TRY(openChecked(recipe.sourceAt(arguments.runInputs), model, console.task(), options));
  outputs.protect(recipe, source);
  outputs.protect(samples.files());
  TRY(outputs.claim(arguments.output, FileKind::Arrays));
  console.notes(samples.notes());
  const std::vector<NamedTensor> results = TRY(
      runModel(model, samples, options, console.task()).context("{}", arguments.input.string()));
  const std::string arrays = TRY(writeNpz(results).context("{}", arguments.output.string()));
  TRY(outputs.add(arguments.output, FileKind::Arrays, FileContents(arrays)));
  TRY(outputs.commit());

  Rows rows;
  for (const auto& [name, tensor] : results) {
    rows.push_back({typeText({tensor.element(), tensor.shape()}), name});
  }
  TRY(console.print(fmt::format("Wrote {} for {}\n{}", arguments.output.string(),
                                countText(samples.size(), "sample"), tableText(rows, "<<"))));
  return ExitStatus::Done;
}

}  // namespace

const Command kRunCommand{"run", "Runs a model on samples, a .tflite or .mnn as the device would",
                          declareRun, runRun};

}  // namespace lowerdeck::cli
