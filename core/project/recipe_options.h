#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/project/recipe.h"

namespace lowerdeck {

using RecipeJson = nlohmann::ordered_json;

// The object of a recipe file that holds an option. An Entry option has no key of its own.
enum class Section { Top, Preprocessing, Layer, None };

// Where the window has an option. It makes the controls of the last three groups by itself.
enum class ControlGroup { Elsewhere, Samples, Inputs, Ports, Quantization, Conversion };

struct OptionControl {
  std::string label;
  ControlGroup group = ControlGroup::Elsewhere;
  // For each of the option's words. One more, in front, stands for leaving it out.
  std::vector<std::string> entries;
};

// One setting of a recipe. Its flag, help, key, schema and control all follow from this.
struct RecipeOption {
  enum class Kind {
    Value,
    Path,
    Flag,      // Its value is "true" or "false".
    PerInput,  // Its value is "NAME=...", and it may be given once for each input.
    PerLayer,  // Likewise for each layer. In a recipe file it is a key of that layer's object.
    Entry,     // Its value is a JSON object, which is appended to one of the recipe's lists.
  };

  std::string name;  // "io-layout". In a recipe file it is "io_layout".
  std::string help;
  OptionControl control;
  Kind kind = Kind::Value;
  Section section = Section::Top;
  std::string valueName;           // "nhwc|source"
  std::vector<std::string> words;  // All of its values, if it is a choice.
  std::string schema;              // JSON, if it is no choice.
  // Most defaults are written too, so that a recipe keeps its meaning if they change.
  bool writesDefault = true;

  // The error says what is wrong with the value, and leaves naming the option to the caller.
  std::function<Result<void>(Recipe&, std::string_view value)> set;
  std::function<void(Recipe&)> reset;
  // Null if it is not given. For each input or layer, an object keyed by their names.
  std::function<RecipeJson(const Recipe&)> get;

  std::string key() const;
  // As `set` takes it; empty if it is not given.
  std::string valueIn(const Recipe& recipe) const;
};

// In the order of a recipe file's keys.
const std::vector<RecipeOption>& recipeOptions();
const RecipeOption* findOption(std::string_view name);

// setOption(recipe, "input-shape", "x=1,3,48,192"). After an error the recipe is as it was.
Result<void> setOption(Recipe& recipe, std::string_view name, std::string_view value);

}  // namespace lowerdeck
