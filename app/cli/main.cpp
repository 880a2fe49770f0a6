#include <algorithm>
#include <array>
#include <exception>
#include <iostream>
#include <new>

#include "app/cli/command.h"
#include "app/commands/picture_plugins.h"
#include "core/project/editing/recipe_schema.h"

namespace lowerdeck::cli {
namespace {

constexpr std::array kCommands{&kConvertCommand, &kStepsCommand, &kCompareCommand, &kTuneCommand,
                               &kInspectCommand, &kDiffCommand,  &kRunCommand,     &kBoardCommand};

Result<ExitStatus> runCatching(const Command& command, const Arguments& arguments,
                               Console& console) try {
  Outputs outputs(arguments.recipe.overwrite);
  return command.run(arguments, outputs, console);
} catch (const std::bad_alloc&) {
  return fail("{}: there is not enough memory.", arguments.input.string());
} catch (const std::exception& exception) {
  return fail("{}: {}", arguments.input.string(), exception.what());
}

ExitStatus execute(const Command& command, const Arguments& arguments) {
  Console console(arguments.recipe.threads);
  const Result<ExitStatus> status = runCatching(command, arguments, console);
  if (status) return *status;
  console.error(withWayOut(status.error()));
  if (status.error().safeguard == Safeguard::Floor) return ExitStatus::FailedCheck;
  return status.error().cancelled ? ExitStatus::Interrupted : ExitStatus::BadInput;
}

std::string usageError(const CLI::App* app, const CLI::Error& error) {
  const std::vector<CLI::App*> chosen = app->get_subcommands();
  if (!chosen.empty()) {
    return fmt::format("error: {}\nSee lowerdeck-cli {} --help.\n", error.what(),
                       chosen[0]->get_name());
  }
  const std::vector<std::string> words = app->remaining();
  return fmt::format("error: {}\n{}",
                     words.empty() ? "Give a command." : "'" + words[0] + "' is not a command.",
                     app->help());
}

ExitStatus parseAndExecute(int argc, char** argv) {
  CLI::App app("Converts between ONNX, TFLite and MNN, one visible rewrite at a time.",
               "lowerdeck-cli");
  app.set_version_flag("--version", LOWERDECK_VERSION);
  app.add_flag_callback(
      "--recipe-schema",
      [] {
        std::cout << recipeSchema();
        throw CLI::Success();
      },
      "Prints the JSON Schema of recipes");
  app.require_subcommand(1);
  app.failure_message(usageError);
  Arguments arguments;
  for (const Command* command : kCommands) {
    command->declare(*app.add_subcommand(command->name, command->summary), arguments);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) != 0) return ExitStatus::WrongUsage;
    if (std::cout.flush()) return ExitStatus::Done;
    std::cerr << "error: cannot write to standard output.\n";
    return ExitStatus::BadInput;
  }
  const auto isChosen = [&](const Command* command) { return app.got_subcommand(command->name); };
  return execute(**std::ranges::find_if(kCommands, isChosen), arguments);
}

}  // namespace
}  // namespace lowerdeck::cli

int main(int argc, char** argv) {
  // Where there is no such link, there is no package with its own Qt either.
  std::error_code absent;
  const auto program = std::filesystem::read_symlink("/proc/self/exe", absent);
  if (!absent) lowerdeck::useOwnPicturePlugins(program.parent_path().parent_path());
  return static_cast<int>(lowerdeck::cli::parseAndExecute(argc, argv));
}
