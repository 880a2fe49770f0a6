#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/project/recipe.h"

// Reads the texts of the options that are more than a choice of words.
namespace lowerdeck::option_values {

using Text = std::string_view;

Result<int64_t> findChoice(const std::vector<std::string>& names, Text text);
Result<int> parseCount(Text text, int most);
// NAME=VALUE, where the name may itself contain "=". The other two words are for the error.
Result<std::pair<std::string, Text>> splitNamed(Text text, Text noun, Text example);
std::vector<std::string> normalizationNames();

Result<void> setPreset(Recipe& recipe, Text text);
Result<void> setMean(Recipe& recipe, Text text);
Result<void> setStd(Recipe& recipe, Text text);
Result<void> setPadValue(Recipe& recipe, Text text);
Result<void> setInputShape(Recipe& recipe, Text text);
Result<void> setDim(Recipe& recipe, Text text);
Result<void> setInputValue(Recipe& recipe, Text text);
Result<void> setState(Recipe& recipe, Text text);
Result<void> setPercentile(Recipe& recipe, Text text);
Result<void> setWeightBits(Recipe& recipe, Text text);
Result<void> setWeightBlock(Recipe& recipe, Text text);
Result<void> setLayerLimits(Recipe& recipe, Text text);
Result<void> addEdit(Recipe& recipe, Text text);
Result<void> addFix(Recipe& recipe, Text text);

}  // namespace lowerdeck::option_values
