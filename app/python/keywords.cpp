#include "app/python/keywords.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/project/recipe_json.h"

namespace lowerdeck::python {
namespace {

using Sections = std::initializer_list<Section>;
constexpr Sections kKeywordSections{Section::Top, Section::Preprocessing};

bool isIn(const RecipeOption& option, Sections sections) {
  return std::ranges::count(sections, option.section) > 0;
}

Result<const RecipeOption*> optionKeyed(const std::string& key, Sections sections) {
  std::vector<std::string> known;
  if (std::ranges::count(sections, Section::Top) > 0)
    known = {kPreprocessingKey, kLayersKey, kEditsKey, kFixesKey};
  for (const RecipeOption& option : recipeOptions()) {
    if (isIn(option, sections) && known.emplace_back(option.key()) == key) return &option;
  }
  return unknownKey(key, known);
}

Result<void> checkIsDict(const RecipeJson& value) {
  if (!value.is_object()) return fail("{} is not a dict.", value.dump());
  return {};
}

struct KeywordReader {
  RecipeArguments arguments;

  Result<void> readValue(const RecipeOption& option, const RecipeJson& value,
                         const std::string& prefix) {
    if (value.is_null()) return {};
    if (option.kind != RecipeOption::Kind::PerInput) {
      arguments.settings.emplace_back(option.name, prefix + TRY(spelledOut(value)));
      return {};
    }
    TRY(checkIsDict(value));
    for (const auto& item : value.items())
      arguments.settings.emplace_back(option.name,
                                      item.key() + "=" + TRY(spelledOut(item.value())));
    return {};
  }

  Result<void> readKey(const std::string& key, const RecipeJson& value, Sections sections,
                       const std::string& prefix = "") {
    return readValue(*TRY(optionKeyed(key, sections)), value, prefix).context("\"{}\"", key);
  }

  Result<void> readSection(const RecipeJson& object, Section section,
                           const std::string& prefix = "") {
    TRY(checkIsDict(object));
    for (const auto& item : object.items())
      TRY(readKey(item.key(), item.value(), {section}, prefix));
    return {};
  }

  Result<void> readLayers(const RecipeJson& layers) {
    TRY(checkIsDict(layers));
    for (const auto& item : layers.items())
      TRY(readSection(item.value(), Section::Layer, item.key() + "=")
              .context("\"{}\"", item.key()));
    return {};
  }

  Result<void> readEntries(const RecipeJson& list, const char* option) {
    if (!list.is_array()) return fail("{} is not a list.", list.dump());
    for (const RecipeJson& entry : list) arguments.settings.emplace_back(option, entry.dump());
    return {};
  }

  Result<void> read(const std::string& key, const RecipeJson& value) {
    if (key == kPreprocessingKey)
      return readSection(value, Section::Preprocessing).context("\"{}\"", key);
    if (key == kLayersKey) return readLayers(value).context("\"{}\"", key);
    if (key == kEditsKey) return readEntries(value, "edit").context("\"{}\"", key);
    if (key == kFixesKey) return readEntries(value, "fix").context("\"{}\"", key);
    return readKey(key, value, kKeywordSections);
  }
};

}  // namespace

std::vector<Keyword> keywords() {
  std::vector<Keyword> all;
  for (const RecipeOption& option : recipeOptions()) {
    if (!isIn(option, kKeywordSections)) continue;
    const std::string choices = option.words.empty() ? "" : " (" + option.valueName + ")";
    all.push_back({option.key(), option.help + choices, option.kind == RecipeOption::Kind::Path});
  }
  return all;
}

Result<RecipeArguments> argumentsOf(const std::string& json, const Paths& paths) {
  KeywordReader reader;
  for (const auto& [key, path] : paths) {
    reader.arguments.settings.emplace_back(TRY(optionKeyed(key, {Section::Top}))->name,
                                           path.string());
  }
  const RecipeJson object = TRY(parseJson(json));
  for (const auto& item : object.items()) TRY(reader.read(item.key(), item.value()));
  return std::move(reader.arguments);
}

Result<Recipe> withPaths(Recipe recipe, const Paths& paths) {
  for (const auto& [key, path] : paths)
    TRY(TRY(optionKeyed(key, {Section::Top}))->set(recipe, path.string()));
  return recipe;
}

}  // namespace lowerdeck::python
