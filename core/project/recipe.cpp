#include "core/project/recipe.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/edit/names.h"
#include "core/project/anchored_path.h"
#include "core/project/choices.h"
#include "core/project/editing/edit_json.h"
#include "core/project/fix_json.h"
#include "core/project/model_file.h"
#include "core/project/recipe_json.h"
#include "core/samples/extension.h"
#include "core/samples/text_table.h"

namespace lowerdeck {
namespace {

namespace fs = std::filesystem;
using Json = RecipeJson;

struct RecipeReader {
  fs::path folder;
  Recipe recipe;
  std::string layer;  // The one whose object is being read.

  Result<void> readOption(const RecipeOption& option, const Json& value) {
    if (option.kind == RecipeOption::Kind::Path) {
      return option.set(recipe, TRY(readPath(value, folder)).string());
    }
    if (option.kind == RecipeOption::Kind::PerLayer) {
      return option.set(recipe, layer + "=" + TRY(spelledOut(value)));
    }
    if (option.kind != RecipeOption::Kind::PerInput) {
      return option.set(recipe, TRY(spelledOut(value)));
    }
    if (!value.is_object()) return fail("{} is not an object keyed by input name.", value.dump());
    for (const auto& item : value.items()) {
      const std::string spelling = TRY(spelledOut(item.value()));
      TRY(option.set(recipe, item.key() + "=" + spelling));
    }
    return {};
  }

  Result<void> readKey(const std::string& key, const Json& value, Section section) {
    std::vector<std::string> known;
    if (section == Section::Top)
      known = {kVersionKey, kPreprocessingKey, kLayersKey, kEditsKey, kFixesKey};
    for (const RecipeOption& option : recipeOptions()) {
      if (option.section != section) continue;
      if (option.key() == key) return readOption(option, value).context("\"{}\"", key);
      known.push_back(option.key());
    }
    return unknownKey(key, known);
  }

  Result<void> readSection(const Json& object, Section section) {
    if (!object.is_object()) return fail("{} is not an object.", object.dump());
    for (const auto& item : object.items()) TRY(readKey(item.key(), item.value(), section));
    return {};
  }

  // A mean and a std of null are not stated yet. Without the keys they are 0 and 1.
  Result<void> readPreprocessing(Json object) {
    int unstated = 0;
    for (const char* key : {"mean", "std"}) {
      if (object.contains(key) && object[key].is_null())
        unstated += static_cast<int>(object.erase(key));
    }
    if (unstated == 2) recipe.preprocessing.mean = recipe.preprocessing.std = {};
    return readSection(object, Section::Preprocessing);
  }

  Result<void> readLayers(const Json& object) {
    if (!object.is_object()) return fail("{} is not an object keyed by node name.", object.dump());
    for (const auto& item : object.items()) {
      layer = item.key();
      TRY(readSection(item.value(), Section::Layer).context("\"{}\"", layer));
    }
    return {};
  }

  // Numbers that were chosen for the unrepaired model would mean something else in a repaired one.
  bool statesRanges() const {
    const auto setsScale = [](const Edit& edit) {
      return std::holds_alternative<edit::SetScale>(edit);
    };
    return std::ranges::any_of(recipe.edits, setsScale) ||
           std::ranges::any_of(recipe.fixes, [](const Fix& fix) { return fix.limits.has_value(); });
  }

  Result<void> read(const std::string& text) {
    if (const size_t at = text.find("\uFFFD"); at != text.npos) {
      return fail("line {} is not valid UTF-8. Save the file as UTF-8.",
                  std::ranges::count(text.substr(0, at), '\n') + 1);
    }
    const Json json = TRY(parseJson(text));
    if (!json.contains(kVersionKey)) {
      return Result<void>(missingKey(json, kVersionKey)).context("this is not a recipe");
    }
    if (json[kVersionKey] != kRecipeVersion) {
      return fail("\"{}\" is {}, but this Lowerdeck reads version {}.", kVersionKey,
                  json[kVersionKey].dump(), kRecipeVersion);
    }
    for (const auto& item : json.items()) {
      if (item.key() == kFixesKey) {
        recipe.fixes = TRY(readFixes(item.value()).context("\"{}\"", kFixesKey));
      } else if (item.key() == kEditsKey) {
        recipe.edits = TRY(readEdits(item.value(), folder).context("\"{}\"", kEditsKey));
      } else if (item.key() == kPreprocessingKey) {
        TRY(readPreprocessing(item.value()).context("\"{}\"", kPreprocessingKey));
      } else if (item.key() == kLayersKey) {
        TRY(readLayers(item.value()).context("\"{}\"", kLayersKey));
      } else if (item.key() != kVersionKey && item.key() != kSchemaKey) {
        TRY(readKey(item.key(), item.value(), Section::Top));
      }
    }
    if (!json.contains("repair") && statesRanges()) recipe.repair = Repair::None;
    if (recipe.model.empty()) return fail("it names no \"model\".");
    return {};
  }
};

// A list of numbers stays on one line.
std::string readableText(const Json& json, const std::string& indent = "") {
  if (!json.is_structured() || json.empty()) return json.dump();
  const bool isFlat = json.is_array() && std::ranges::all_of(json, &Json::is_number);
  const std::string inner = indent + "  ";
  std::vector<std::string> items;
  for (const auto& item : json.items()) {
    const std::string key = json.is_object() ? Json(item.key()).dump() + ": " : "";
    items.push_back(key + readableText(item.value(), inner));
  }
  if (isFlat) return "[" + listText(items) + "]";
  return fmt::format("{}\n{}{}\n{}{}", json.is_array() ? '[' : '{', inner,
                     listText(items, ",\n" + inner), indent, json.is_array() ? ']' : '}');
}

}  // namespace

SampleSource Recipe::sourceAt(const fs::path& path) const {
  SampleSource source{path, {}, preprocessing, streaming, {}, task};
  Preprocessing& given = source.preprocessing;
  for (const Edit& edit : edits) {
    const auto* bake = std::get_if<edit::BakePreprocessing>(&edit);
    if (!bake || (given.isStated() && (given.mean != bake->mean || given.std != bake->std)))
      continue;
    given = normalizations().front().appliedTo(given);
    given.bgr = given.bgr && !bake->bgr;
  }
  return source;
}

SampleSource Recipe::judgingSource() const {
  SampleSource source = sourceAt(effectiveSamples());
  source.labels = labels;
  source.classNames = classNames;
  return source;
}

Result<Json> recipeJson(const Recipe& recipe, const fs::path& folder) {
  Json json{{kVersionKey, kRecipeVersion}};
  for (const RecipeOption& option : recipeOptions()) {
    if (!option.get) continue;
    Json value = option.get(recipe);
    if (option.section == Section::Layer) {
      for (const auto& [name, layer] : recipe.quantization.layers) {
        if (layer != LayerOverride()) json[kLayersKey].emplace(name, Json::object());
        if (value.contains(name)) json[kLayersKey][name][option.key()] = value[name];
      }
    } else if (option.writesDefault || value != option.get(Recipe())) {
      if (option.kind == RecipeOption::Kind::Path && !value.is_null()) {
        const fs::path full = TRY(anchoredPath(value.get<std::string>()));
        value = (folder.empty() ? full : full.lexically_proximate(folder)).generic_string();
      }
      if (option.section == Section::Preprocessing) {
        json[kPreprocessingKey][option.key()] = value;
      } else if (!value.is_null()) {
        json[option.key()] = value;
      }
    }
  }
  if (!recipe.fixes.empty()) json[kFixesKey] = fixesJson(recipe.fixes);
  for (const Edit& edit : recipe.edits) {
    Json entry = TRY(editJson(edit, folder));
    json[kEditsKey].push_back(std::move(entry));
  }
  return json;
}

Result<Recipe> readRecipe(const fs::path& path) {
  const std::string text = TRY(readText(path));
  RecipeReader reader{.folder = path.parent_path()};
  reader.recipe.preprocessing = normalizations().front().appliedTo({});
  TRY(reader.read(text).context("{}", path.string()));
  return std::move(reader.recipe);
}

Result<std::string> recipeText(const Recipe& recipe, const fs::path& path) try {
  Json json = Json::object();
  std::error_code unknown;
  const Result<Json> old =
      parseJson(fs::is_regular_file(path, unknown) ? readText(path).value_or("") : "");
  if (old && old->contains(kSchemaKey)) json[kSchemaKey] = old->at(kSchemaKey);
  const Json entries = TRY(recipeJson(recipe, TRY(anchoredPath(path)).parent_path()));
  json.update(entries);
  return readableText(json) + "\n";
} catch (const Json::type_error&) {
  return fail("a path or a name is not UTF-8, so JSON cannot hold it. Rename it.");
}

std::vector<fs::path> Recipe::filesWith(const Graph& source) const {
  std::vector<fs::path> files{model, calibration, samples, labels, classNames};
  std::ranges::copy(source.info().dataFiles, std::back_inserter(files));
  for (const Edit& edit : edits) {
    if (const auto* replace = std::get_if<edit::ReplaceConstant>(&edit))
      files.push_back(replace->file);
  }
  return files;
}

Result<Recipe> recipeFor(const fs::path& modelOrRecipe) {
  if (formatOf(modelOrRecipe)) return Recipe{.model = modelOrRecipe};
  Result<Recipe> recipe = readRecipe(modelOrRecipe);
  if (!recipe && extensionOf(modelOrRecipe) != ".json") {
    recipe.error().message +=
        " It was read as a recipe; a model's name ends in .onnx, .tflite or .mnn.";
  }
  return recipe;
}

}  // namespace lowerdeck
