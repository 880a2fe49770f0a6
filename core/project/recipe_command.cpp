#include "core/project/recipe_command.h"

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/project/choices.h"
#include "core/project/fix_json.h"
#include "core/project/recipe_json.h"

namespace lowerdeck {
namespace {

// One for each time that the option is to be given. `json` is the recipe, with absolute paths.
Result<std::vector<std::string>> optionValues(const RecipeOption& option, const Recipe& recipe,
                                              const RecipeJson& json) {
  using enum RecipeOption::Kind;
  std::vector<std::string> values;
  if (option.kind == Entry) {
    for (const RecipeJson& entry :
         json.value(option.name == "edit" ? kEditsKey : kFixesKey, RecipeJson()))
      values.push_back(entry.dump());
  } else if (option.kind == PerLayer || option.kind == PerInput) {
    const RecipeJson byName = option.get(recipe);
    for (const auto& item : byName.items())
      values.push_back(item.key() + "=" + TRY(spelledOut(item.value())));
  } else if (option.get && option.get(recipe) != option.get({.model = recipe.model})) {
    values.push_back(option.kind == Path ? json.value(option.key(), "") : option.valueIn(recipe));
  }
  return values;
}

std::string shellWord(const std::string& word) {
  const auto isPlain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_./,=:+@").find(c) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, isPlain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

Result<std::vector<std::string>> argumentsFor(const Recipe& recipe) try {
  const RecipeJson json = TRY(recipeJson(recipe, {}));
  std::vector<std::string> words{json["model"].get<std::string>()};
  for (const RecipeOption& option : recipeOptions()) {
    for (const std::string& value : TRY(optionValues(option, recipe, json))) {
      const std::string flag = "--" + option.name;
      if (option.kind == RecipeOption::Kind::Flag) {
        words.push_back(value == "false" ? "--no-" + option.name : flag);
      } else if (value.starts_with('-')) {
        words.push_back(fmt::format("{}={}", flag, value));
      } else {
        words.insert(words.end(), {flag, value});
      }
    }
  }
  return words;
} catch (const RecipeJson::type_error&) {
  return fail("A path or a name is not UTF-8, so JSON cannot hold it. Rename it.");
}

std::string optionsFor(const Fix& fix) {
  if (fix.kind != FixKind::SetTypes) {
    return "--fix " +
           shellWord(fixJson(fix).dump(-1, ' ', false, RecipeJson::error_handler_t::replace));
  }
  std::vector<std::string> options;
  for (const std::string& layer : fix.layers) {
    const auto add = [&](std::string_view option, const std::string& type) {
      options.push_back(fmt::format("{} {}", option, shellWord(fmt::format("{}={}", layer, type))));
    };
    if (fix.weights) add("--layer-weights", spellingOf(*fix.weights));
    if (fix.activations) add("--layer-activations", spellingOf(*fix.activations));
  }
  return listText(options, " ");
}

Result<std::string> commandFor(const Recipe& recipe, const std::filesystem::path& output) {
  std::vector<std::string> words = TRY(argumentsFor(recipe));
  words.insert(words.end(), {"-o", output.string()});
  std::ranges::transform(words, words.begin(), shellWord);
  return "lowerdeck-cli convert " + listText(words, " ");
}

}  // namespace lowerdeck
