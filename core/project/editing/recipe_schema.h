#pragma once

#include <string>

namespace lowerdeck {

// The JSON Schema of recipe files, made from the tables that the reader goes by.
std::string recipeSchema();

}  // namespace lowerdeck
