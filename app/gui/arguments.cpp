#include "app/gui/arguments.h"

#include <CLI/CLI.hpp>

namespace lowerdeck {

std::variant<WindowArguments, ExitStatus> parseWindowArguments(int argc, char** argv) {
  const std::map<std::string, Workspace> workspaces{{"steps", Workspace::Steps},
                                                    {"quantization", Workspace::Quantization},
                                                    {"compare", Workspace::Compare}};
  const std::map<std::string, theme::Choice> themes{{"system", theme::Choice::System},
                                                    {"light", theme::Choice::Light},
                                                    {"dark", theme::Choice::Dark}};
  const auto isPng = [](const std::string& path) {
    return CLI::detail::to_lower(path).ends_with(".png") ? ""
                                                         : "'" + path + "' does not end in .png.";
  };
  const auto isPicture = [](const std::string& path) {
    const std::string name = CLI::detail::to_lower(path);
    return name.ends_with(".svg") || name.ends_with(".png") || name.ends_with(".pdf")
               ? ""
               : "'" + path + "' does not end in .svg, .png or .pdf.";
  };

  WindowArguments arguments;
  std::string workspace = "steps";
  std::string theme;
  CLI::App app("Converts between ONNX, TFLite and MNN, one visible rewrite at a time.",
               "lowerdeck");
  app.set_version_flag("--version", "lowerdeck " LOWERDECK_VERSION);
  app.add_option("file", arguments.file, "A model or a recipe. Default: the demo")
      ->type_name("MODEL|RECIPE");
  app.add_option("--workspace", workspace, "The one to show. Default: steps")
      ->check(CLI::IsMember(workspaces).description(""))
      ->type_name("steps|quantization|compare");
  app.add_option("--step", arguments.step, "The step to show, from 1. Default: 0, the source")
      ->check(CLI::Range(0, std::numeric_limits<int>::max()).description(""))
      ->type_name("N");
  app.add_option("--theme", theme, "Default: as chosen in the View menu; light for pictures")
      ->check(CLI::IsMember(themes).description(""))
      ->type_name("system|light|dark");
  app.add_option("--screenshot", arguments.screenshot,
                 "Saves the window once its work is done, and exits")
      ->check(isPng)
      ->type_name("OUT.png");
  CLI::Option* graph =
      app.add_option("--export-graph", arguments.graph, "Saves the graph at --step, and exits")
          ->check(isPicture)
          ->type_name("OUT.svg|png|pdf");
  app.add_flag("--pair", arguments.pair, "Exports the graphs before and after --step, side by side")
      ->needs(graph)
      ->needs("--step");
  addRecipeOptions(app, arguments.recipe);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::Done : ExitStatus::WrongUsage;
  }
  arguments.workspace = workspaces.at(workspace);
  if (!theme.empty()) arguments.theme = themes.at(theme);
  return arguments;
}

}  // namespace lowerdeck
