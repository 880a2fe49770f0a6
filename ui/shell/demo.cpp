#include "ui/shell/demo.h"

#include <QCoreApplication>

namespace lowerdeck {

std::filesystem::path demoRecipePath() {
  const std::filesystem::path recipe = "demo/fashion.recipe.json";
  const std::filesystem::path program = QCoreApplication::applicationDirPath().toStdString();
  const std::filesystem::path installed = program.parent_path() / "share/lowerdeck" / recipe;
  return exists(installed) ? installed : LOWERDECK_RESOURCES / recipe;
}

}  // namespace lowerdeck
