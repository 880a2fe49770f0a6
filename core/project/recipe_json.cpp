#include "core/project/recipe_json.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/text.h"
#include "core/edit/names.h"
#include "core/project/anchored_path.h"

namespace lowerdeck {

Result<RecipeJson> parseJson(const std::string& text) try {
  constexpr int kMaxDepth = 8;
  std::vector<std::set<std::string>> openObjects;
  const auto watch = [&](int depth, RecipeJson::parse_event_t event, const RecipeJson& parsed) {
    using enum RecipeJson::parse_event_t;
    if (depth > kMaxDepth) throw std::runtime_error("it is nested too deeply");
    if (event == object_start) openObjects.emplace_back();
    if (event == object_end) openObjects.pop_back();
    if (event == key && !openObjects.back().insert(parsed.get<std::string>()).second) {
      throw std::runtime_error(fmt::format("the key {} is there twice", parsed.dump()));
    }
    return true;
  };
  return RecipeJson::parse(text, watch);
} catch (const RecipeJson::exception& error) {
  const std::string_view message = error.what();  // "[json.exception.parse_error.101] parse ..."
  return fail("this is not valid JSON in UTF-8: {}.", message.substr(message.find("] ") + 2));
} catch (const std::runtime_error& error) {
  return fail("{}.", error.what());
}

Result<std::string> spelledOut(const RecipeJson& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number() || value.is_boolean()) return value.dump();
  if (!value.is_array() || !std::ranges::all_of(value, &RecipeJson::is_number)) {
    return fail("{} is not a word, a number or a list of numbers.", value.dump());
  }
  const std::string list = value.dump();
  return list.substr(1, list.size() - 2);
}

Result<std::filesystem::path> readPath(const RecipeJson& value,
                                       const std::filesystem::path& folder) {
  if (!value.is_string()) return fail("{} is not a path in quotes.", value.dump());
  std::string text = value.get<std::string>();
  // A backslash is Windows's separator, unless a name here really has one.
  if (std::error_code unknown; !exists(folder / text, unknown))
    std::ranges::replace(text, '\\', '/');
  return text.empty() ? std::filesystem::path() : anchoredPath(folder / text);
}

Failure missingKey(const RecipeJson& object, const std::string& key) {
  for (const auto& item : object.items()) {
    const std::string hint = suggestionFor(item.key(), {key}, '"');
    if (!hint.empty()) return fail("the key \"{}\" is not known here.{}", item.key(), hint);
  }
  return fail("it has no \"{}\" key.", key);
}

Failure unknownKey(const std::string& key, const std::vector<std::string>& known) {
  return fail("the key \"{}\" is not known here.{} The keys are {}.", key,
              suggestionFor(key, known, '"'), listText(known));
}

}  // namespace lowerdeck
