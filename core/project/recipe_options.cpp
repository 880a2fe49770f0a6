#include "core/project/recipe_options.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/base/text.h"
#include "core/project/choices.h"
#include "core/rules/passes.h"

namespace lowerdeck {
namespace {

using Text = std::string_view;

constexpr std::array<Text, 5> kUnsupportedChoices{"fp16", "dynamic", "int16", "int4", "neuropilot"};

template <class Enum>
std::vector<std::string> spellingsOf() {
  return {kChoices<Enum>.begin(), kChoices<Enum>.end()};
}

template <class Enum>
std::string choicesText() {
  return listText(spellingsOf<Enum>(), "|");
}

Result<int64_t> findChoice(const std::vector<std::string>& names, Text text) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return found - names.begin();
  return fail("'{}' is {}; choose one of {}.", text,
              std::ranges::count(kUnsupportedChoices, text) ? "not supported" : "not known",
              listText(names));
}

template <class Enum>
Result<void> setChoice(Enum& field, Text text) {
  field = static_cast<Enum>(TRY(findChoice(spellingsOf<Enum>(), text)));
  return {};
}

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

Result<void> setStd(Recipe& recipe, Text text) {
  std::vector<double> values;
  TRY(setPerChannel(values, text));
  if (std::ranges::min(values) <= 0) return fail("pixels are divided by it; it must be above 0.");
  recipe.preprocessing.std = std::move(values);
  return {};
}

Result<void> setPadValue(Recipe& recipe, Text text) {
  const int value = TRY(parseNumber<int>(text));
  if (value < 0 || value > 255) return fail("{} is not a pixel value from 0 to 255.", value);
  recipe.preprocessing.padValue = value;
  return {};
}

Result<void> setBgr(Recipe& recipe, Text text) {
  recipe.preprocessing.bgr = TRY(findChoice({"false", "true"}, text)) == 1;
  return {};
}

// The name may itself contain "=".
Result<std::pair<std::string, Text>> splitNamed(Text text, Text example) {
  const size_t equals = text.rfind('=');
  if (equals == text.npos || equals == 0) {
    return fail("'{}' names no input; write it like {}.", text, example);
  }
  return std::pair(std::string(text.substr(0, equals)), text.substr(equals + 1));
}

Result<void> setInputShape(Recipe& recipe, Text text) {
  const auto [name, dims] = TRY(splitNamed(text, "NAME=1,3,224,224"));
  Shape shape = TRY(parseNumbers<int64_t>(dims));
  if (std::ranges::min(shape) < 1) return fail("each dimension of '{}' must be 1 or more.", name);
  TRY(checkedElementCount(shape));
  recipe.passes.inputShapes[name] = std::move(shape);
  return {};
}

Result<void> setInputValue(Recipe& recipe, Text text) {
  auto [name, value] = TRY(splitNamed(text, "NAME=16000"));
  if (value == "true" || value == "false") value = value == "true" ? "1" : "0";
  recipe.passes.inputValues[name] = TRY(parseNumber<double>(value));
  return {};
}

Result<void> setIoType(Recipe& recipe, Text text) {
  IoType type{};
  TRY(setChoice(type, text));
  recipe.ioType = type;
  return {};
}

std::vector<std::string> passNames() {
  std::vector<std::string> names;
  names.reserve(kFloatPasses.size() + 1);
  for (const FloatPass& pass : kFloatPasses) names.emplace_back(pass.info.name);
  names.emplace_back(kQuantizePass.name);
  return names;
}

Result<void> setUntil(Recipe& recipe, Text text) {
  TRY(findChoice(passNames(), text));
  recipe.until = text;
  return {};
}

template <std::filesystem::path Recipe::* Field>
Result<void> setPath(Recipe& recipe, Text text) {
  recipe.*Field = text;
  return {};
}

}  // namespace

const std::vector<RecipeOption>& recipeOptions() {
  using enum RecipeOption::Kind;
  static const std::vector<RecipeOption> kOptions{
      {"quantize", choicesText<Precision>(), "Default: none", Value,
       [](Recipe& recipe, Text text) { return setChoice(recipe.quantize, text); }},
      {"target", choicesText<Target>(), "Which operators may be written. Default: litert", Value,
       [](Recipe& recipe, Text text) { return setChoice(recipe.passes.target, text); }},
      {"calibration", "PATH", "Data that sets the ranges: a folder of pictures, .npy or .npz", Path,
       setPath<&Recipe::calibration>},
      {"samples", "PATH", "Data that judges the result; class folders give labels", Path,
       setPath<&Recipe::samples>},
      {"labels", "PATH", "Labels of the samples: .npy or text", Path, setPath<&Recipe::labels>},
      {"mean", "M[,M,M]", "Pictures become (pixel - mean) / std, with pixels in 0..255", Value,
       [](Recipe& recipe, Text text) { return setPerChannel(recipe.preprocessing.mean, text); }},
      {"std", "S[,S,S]", "Default: mean 0 and std 1", Value, setStd},
      {"bgr", "", "The model takes blue, green, red", Flag, setBgr},
      {"resize", choicesText<Resize>(), "Default: stretch", Value,
       [](Recipe& recipe, Text text) { return setChoice(recipe.preprocessing.resize, text); }},
      {"interpolation", choicesText<Interpolation>(), "Default: bilinear", Value,
       [](Recipe& recipe, Text text) {
         return setChoice(recipe.preprocessing.interpolation, text);
       }},
      {"pad-value", "0..255", "The pixel value around a letterbox. Default: 0", Value, setPadValue},
      {"input-shape", "NAME=1,3,224,224", "Fixes free dimensions; repeatable", PerInput,
       setInputShape},
      {"input-value", "NAME=V", "Turns a scalar input into a constant; repeatable", PerInput,
       setInputValue},
      {"io-layout", choicesText<IoLayout>(),
       "nhwc (default) makes image inputs and outputs channel-last", Value,
       [](Recipe& recipe, Text text) { return setChoice(recipe.passes.ioLayout, text); }},
      {"io-type", choicesText<IoType>(), "Default: float; quantized for --target micro", Value,
       setIoType},
      {"shared-weights", choicesText<SharedWeights>(),
       "Copy shared weights to fold into them: never, for up to 4 users (default), always", Value,
       [](Recipe& recipe, Text text) { return setChoice(recipe.passes.sharedWeights, text); }},
      {"until", "PASS", "Stops after " + listText(passNames()), Value, setUntil},
      {"rounding", choicesText<Rounding>(), "How the device rescales. Default: double", Value,
       [](Recipe& recipe, Text text) { return setChoice(recipe.rounding, text); }},
  };
  return kOptions;
}

Result<void> setOption(Recipe& recipe, std::string_view name, std::string_view value) {
  const auto found = std::ranges::find(recipeOptions(), name, &RecipeOption::name);
  if (found == recipeOptions().end()) return fail("there is no option '{}'.", name);
  return found->set(recipe, value);
}

}  // namespace lowerdeck
