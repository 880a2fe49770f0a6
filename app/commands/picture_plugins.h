#pragma once

#include <filesystem>

namespace lowerdeck {

// Qt decodes most kinds of picture in plugins. If the tree at `prefix` brings its own Qt, that must
// load the tree's plugins and no others. The window learns this from its qt.conf.
void useOwnPicturePlugins(const std::filesystem::path& prefix);

}  // namespace lowerdeck
