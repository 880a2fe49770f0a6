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

const RecipeJson& memberOf(const RecipeJson& object, const std::string& key) {
  static const RecipeJson missing;
  return object.contains(key) ? object[key] : missing;
}

const RecipeJson& valueOf(const RecipeOption& option, const RecipeJson& recipe) {
  const bool isNested = option.section == Section::Preprocessing;
  return memberOf(isNested ? memberOf(recipe, kPreprocessingKey) : recipe, option.key());
}

// One for each time that the option is to be given.
Result<std::vector<std::string>> optionValues(const RecipeOption& option, const RecipeJson& recipe,
                                              const RecipeJson& defaults) {
  using enum RecipeOption::Kind;
  std::vector<std::string> values;
  if (option.kind == Entry) {
    for (const RecipeJson& entry :
         memberOf(recipe, option.name == "edit" ? kEditsKey : kFixesKey)) {
      values.push_back(entry.dump());
    }
  } else if (option.kind == PerLayer || option.kind == PerInput) {
    const bool isLayer = option.kind == PerLayer;
    for (const auto& item : memberOf(recipe, isLayer ? kLayersKey : option.key()).items()) {
      const RecipeJson& value = isLayer ? memberOf(item.value(), option.key()) : item.value();
      if (!value.is_null()) values.push_back(item.key() + "=" + TRY(spelledOut(value)));
    }
  } else if (valueOf(option, recipe) != valueOf(option, defaults)) {
    values.push_back(TRY(spelledOut(valueOf(option, recipe))));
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
  const RecipeJson defaults = TRY(recipeJson({.model = recipe.model}, {}));
  std::vector<std::string> words{json["model"].get<std::string>()};
  for (const RecipeOption& option : recipeOptions()) {
    for (const std::string& value : TRY(optionValues(option, json, defaults))) {
      const std::string flag = "--" + option.name;
      if (option.kind == RecipeOption::Kind::Flag) {
        words.push_back(flag);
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
