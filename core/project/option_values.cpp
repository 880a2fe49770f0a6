#include "core/project/option_values.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/edit/names.h"
#include "core/project/editing/edit_json.h"
#include "core/project/fix_json.h"
#include "core/project/recipe_json.h"

namespace lowerdeck::option_values {
namespace {

template <class Number>
Result<Number> parseNumber(Text text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) {
    return fail("'{}' is not a number.", text);
  }
  if (std::is_integral_v<Number>) {
    if (number != std::floor(number)) return fail("'{}' is not a whole number.", text);
    if (std::abs(number) > std::numeric_limits<int>::max()) return fail("{} is too large.", text);
  }
  return static_cast<Number>(number);
}

template <class Number>
Result<std::vector<Number>> parseNumbers(Text text) {
  std::vector<Number> numbers;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(',', start), text.size());
    numbers.push_back(TRY(parseNumber<Number>(text.substr(start, end - start))));
    start = end + 1;
  }
  return numbers;
}

Result<void> setPerChannel(std::vector<double>& field, Text text) {
  std::vector<double> values = TRY(parseNumbers<double>(text));
  if (values.size() != 1 && values.size() != 3) {
    return fail("'{}' is {} values; give one or three, with '.' as the decimal point.", text,
                values.size());
  }
  field = std::move(values);
  return {};
}

}  // namespace

Result<int64_t> findChoice(const std::vector<std::string>& names, Text text) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return found - names.begin();
  return fail("'{}' is not known; choose one of {}.{}", text, listText(names),
              suggestionFor(std::string(text), names));
}

Result<int> parseCount(Text text, int most) {
  const int count = TRY(parseNumber<int>(text));
  if (count < 0 || count > most) return fail("{} is not from 0 to {}.", count, most);
  return count;
}

std::vector<std::string> normalizationNames() {
  std::vector<std::string> names;
  for (const Normalization& preset : normalizations()) names.push_back(preset.name);
  return names;
}

Result<void> setPreset(Recipe& recipe, Text text) {
  const int64_t preset = TRY(findChoice(normalizationNames(), text));
  recipe.preprocessing = normalizations()[preset].appliedTo(recipe.preprocessing);
  return {};
}

Result<void> setMean(Recipe& recipe, Text text) {
  TRY(setPerChannel(recipe.preprocessing.mean, text));
  if (recipe.preprocessing.std.empty()) recipe.preprocessing.std = {1};
  return {};
}

Result<void> setStd(Recipe& recipe, Text text) {
  std::vector<double> values;
  TRY(setPerChannel(values, text));
  if (std::ranges::min(values) <= 0) return fail("pixels are divided by it; it must be above 0.");
  recipe.preprocessing.std = std::move(values);
  if (recipe.preprocessing.mean.empty()) recipe.preprocessing.mean = {0};
  return {};
}

Result<void> setPadValue(Recipe& recipe, Text text) {
  const int value = TRY(parseNumber<int>(text));
  if (value < 0 || value > 255) return fail("{} is not a pixel value from 0 to 255.", value);
  recipe.preprocessing.padValue = value;
  return {};
}

Result<std::pair<std::string, Text>> splitNamed(Text text, Text noun, Text example) {
  const size_t equals = text.rfind('=');
  if (equals == text.npos || equals == 0) {
    return fail("'{}' names no {}; write it like {}.", text, noun, example);
  }
  return std::pair(std::string(text.substr(0, equals)), text.substr(equals + 1));
}

Result<void> setInputShape(Recipe& recipe, Text text) {
  const auto [name, dims] = TRY(splitNamed(text, "input", "NAME=1,3,224,224"));
  Shape shape = TRY(parseNumbers<int64_t>(dims));
  if (std::ranges::min(shape) < 1) return fail("each dimension of '{}' must be 1 or more.", name);
  TRY(checkedElementCount(shape));
  recipe.passes.inputShapes[name] = std::move(shape);
  return {};
}

Result<void> setDim(Recipe& recipe, Text text) {
  const auto [name, word] = TRY(splitNamed(text, "dimension", "NAME=128"));
  const int64_t size = word == "free" ? kFreeDim : TRY(parseNumber<int64_t>(word));
  if (size < 1 && word != "free") return fail("'{}' must be 1 or more, or free.", name);
  recipe.passes.dims[name] = size;
  return {};
}

Result<void> setInputValue(Recipe& recipe, Text text) {
  auto [name, value] = TRY(splitNamed(text, "input", "NAME=16000"));
  if (value == "true" || value == "false") value = value == "true" ? "1" : "0";
  recipe.passes.inputValues[name] = TRY(parseNumber<double>(value));
  return {};
}

Result<void> setState(Recipe& recipe, Text text) {
  const size_t equals = text.find('=');
  if (equals == text.npos || equals == 0 || equals + 1 == text.size())
    return fail("'{}' is not an input and an output, like state=stateN.", text);
  recipe.streaming.states[std::string(text.substr(0, equals))] = text.substr(equals + 1);
  return {};
}

Result<void> setPercentile(Recipe& recipe, Text text) {
  const double share = TRY(parseNumber<double>(text));
  if (share <= 50 || share > 100) return fail("{} is not above 50 and at most 100.", text);
  recipe.quantization.percentile = share;
  return {};
}

Result<void> setWeightBits(Recipe& recipe, Text text) {
  const int bits = TRY(parseNumber<int>(text));
  if (bits < 2 || bits > 8) return fail("{} is not from 2 to 8.", bits);
  recipe.quantization.packing.bits = bits;
  return {};
}

Result<void> setWeightBlock(Recipe& recipe, Text text) {
  const int size = TRY(parseNumber<int>(text));
  if (size < 0 || size % 16 != 0) return fail("{} is not 0 or a multiple of 16.", size);
  recipe.quantization.packing.block = size;
  return {};
}

Result<void> setLayerLimits(Recipe& recipe, Text text) {
  const auto [node, numbers] = TRY(splitNamed(text, "node", "NODE=-1,6"));
  const std::vector<float> limits = TRY(parseNumbers<float>(numbers));
  if (limits.size() != 2 || limits[0] >= limits[1] || !std::isfinite(limits[1] - limits[0])) {
    return fail("'{}' is not a lower limit followed by a higher one, like -1,6.", numbers);
  }
  recipe.quantization.layers[node].limits = {limits[0], limits[1]};
  return {};
}

Result<void> addEdit(Recipe& recipe, Text text) {
  Edit edit = TRY(readEdit(TRY(parseJson(std::string(text))), {}));
  recipe.edits.push_back(std::move(edit));
  return {};
}

Result<void> addFix(Recipe& recipe, Text text) {
  const RecipeJson entry = TRY(parseJson(std::string(text)));
  Fix fix = TRY(readFixes(RecipeJson::array({entry}))).front();
  recipe.fixes.push_back(std::move(fix));
  return {};
}

}  // namespace lowerdeck::option_values
