#pragma once

#include <filesystem>

namespace lowerdeck {

// Beside an installed program, or else in the source tree that it was built from.
std::filesystem::path demoRecipePath();

}  // namespace lowerdeck
