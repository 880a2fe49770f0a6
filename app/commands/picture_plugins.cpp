#include "app/commands/picture_plugins.h"

#include <QCoreApplication>

namespace lowerdeck {

void useOwnPicturePlugins(const std::filesystem::path& prefix) {
  const std::filesystem::path plugins = prefix / "lib/lowerdeck/plugins";
  if (std::error_code absent; is_directory(plugins, absent))
    QCoreApplication::setLibraryPaths({QString::fromStdString(plugins.string())});
}

}  // namespace lowerdeck
