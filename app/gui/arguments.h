#pragma once

#include <optional>
#include <string>
#include <variant>

#include "app/options/recipe_arguments.h"
#include "ui/shell/actions.h"
#include "ui/theme/scheme.h"

namespace lowerdeck {

enum class ExitStatus { Done = 0, BadInput = 1, WrongUsage = 2 };

struct WindowArguments {
  std::string file;  // Empty for the demo.
  RecipeArguments recipe;
  Workspace workspace = Workspace::Steps;
  std::optional<theme::Choice> theme;
  int64_t step = 0;  // From 1; 0 is the source.
  std::string screenshot;
  std::string graph;
  bool pair = false;  // The graph before the step goes into that file too.

  // It writes its pictures and exits.
  bool isBatch() const { return !screenshot.empty() || !graph.empty(); }
};

// After help or wrong usage it has said so, and gives the status to exit with.
std::variant<WindowArguments, ExitStatus> parseWindowArguments(int argc, char** argv);

}  // namespace lowerdeck
