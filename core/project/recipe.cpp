#include "core/project/recipe.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/formats/samples/extension.h"
#include "core/project/anchored_path.h"
#include "core/project/choices.h"
#include "core/project/model_file.h"
#include "core/project/recipe_options.h"

namespace lowerdeck {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr int kRecipeVersion = 1;
constexpr int kMaxRecipeDepth = 8;
constexpr const char* kVersionKey = "lowerdeck_recipe";
constexpr const char* kPreprocessingKey = "preprocessing";
constexpr const char* kLayersKey = "layers";

// The object of a recipe file that holds an option.
enum class Section { Top, Preprocessing, Layer };

Section sectionOf(const RecipeOption& option) {
  if (option.kind == RecipeOption::Kind::PerLayer) return Section::Layer;
  return std::ranges::count(kPreprocessingOptions, option.name) > 0 ? Section::Preprocessing
                                                                    : Section::Top;
}

std::string keyOf(const RecipeOption& option) {
  std::string key =
      option.name.substr(sectionOf(option) == Section::Layer ? kLayerOptionPrefix.size() : 0);
  std::ranges::replace(key, '-', '_');
  return key;
}

// Refuses a key that is given twice, where a JSON parser would let the last one win.
Result<Json> parseJson(const std::string& text) try {
  std::vector<std::set<std::string>> openObjects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    using enum Json::parse_event_t;
    if (depth > kMaxRecipeDepth) throw std::runtime_error("it is nested too deeply");
    if (event == object_start) openObjects.emplace_back();
    if (event == object_end) openObjects.pop_back();
    if (event == key && !openObjects.back().insert(parsed.get<std::string>()).second) {
      throw std::runtime_error(fmt::format("the key {} is there twice", parsed.dump()));
    }
    return true;
  };
  return Json::parse(text, watch);
} catch (const Json::exception& error) {
  const std::string_view message = error.what();  // "[json.exception.parse_error.101] parse ..."
  return fail("this is not valid JSON in UTF-8: {}.", message.substr(message.find("] ") + 2));
} catch (const std::runtime_error& error) {
  return fail("{}.", error.what());
}

// As the command line would spell it, so that both are checked by the same code.
Result<std::string> spelledOut(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number() || value.is_boolean()) return value.dump();
  if (!value.is_array() || !std::ranges::all_of(value, &Json::is_number)) {
    return fail("{} is not a word, a number or a list of numbers.", value.dump());
  }
  const std::string list = value.dump();
  return list.substr(1, list.size() - 2);
}

struct RecipeReader {
  fs::path folder;
  Recipe recipe;
  std::string layer;  // The one whose object is being read.

  Result<fs::path> pathOf(const Json& value) const {
    if (!value.is_string()) return fail("{} is not a path in quotes.", value.dump());
    std::string text = value.get<std::string>();
    std::ranges::replace(text, '\\', '/');
    return text.empty() ? fs::path() : anchoredPath(folder / text);
  }

  Result<void> readOption(const RecipeOption& option, const Json& value) {
    if (option.kind == RecipeOption::Kind::Path) {
      return option.set(recipe, TRY(pathOf(value)).string());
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
    if (section == Section::Top) known = {"model", kPreprocessingKey, kLayersKey};
    for (const RecipeOption& option : recipeOptions()) {
      if (sectionOf(option) != section) continue;
      if (keyOf(option) == key) return readOption(option, value).context("\"{}\"", key);
      known.push_back(keyOf(option));
    }
    return fail("the key \"{}\" is not known here; the keys are {}.", key, listText(known));
  }

  Result<void> readSection(const Json& object, Section section) {
    if (!object.is_object()) return fail("{} is not an object.", object.dump());
    for (const auto& item : object.items()) TRY(readKey(item.key(), item.value(), section));
    return {};
  }

  Result<void> readLayers(const Json& object) {
    if (!object.is_object()) return fail("{} is not an object keyed by node name.", object.dump());
    for (const auto& item : object.items()) {
      layer = item.key();
      TRY(readSection(item.value(), Section::Layer).context("\"{}\"", layer));
    }
    return {};
  }

  Result<void> read(const std::string& text) {
    const Json json = TRY(parseJson(text));
    if (!json.contains(kVersionKey)) {
      return fail("this is not a recipe: it has no \"{}\" key.", kVersionKey);
    }
    if (json[kVersionKey] != kRecipeVersion) {
      return fail("\"{}\" is {}, but this Lowerdeck reads version {}.", kVersionKey,
                  json[kVersionKey].dump(), kRecipeVersion);
    }
    for (const auto& item : json.items()) {
      if (item.key() == "model") {
        recipe.model = TRY(pathOf(item.value()).context("\"model\""));
      } else if (item.key() == kPreprocessingKey) {
        TRY(readSection(item.value(), Section::Preprocessing).context("\"{}\"", kPreprocessingKey));
      } else if (item.key() == kLayersKey) {
        TRY(readLayers(item.value()).context("\"{}\"", kLayersKey));
      } else if (item.key() != kVersionKey) {
        TRY(readKey(item.key(), item.value(), Section::Top));
      }
    }
    if (recipe.model.empty()) return fail("it names no \"model\".");
    return {};
  }
};

Json preprocessingJson(const Preprocessing& preprocessing) {
  return {{"mean", preprocessing.mean},
          {"std", preprocessing.std},
          {"bgr", preprocessing.bgr},
          {"resize", spellingOf(preprocessing.resize)},
          {"interpolation", spellingOf(preprocessing.interpolation)},
          {"pad_value", preprocessing.padValue}};
}

Json layerJson(const LayerOverride& layer) {
  Json json = Json::object();
  if (layer.weights) json["weights"] = spellingOf(*layer.weights);
  if (layer.activations) json["activations"] = spellingOf(*layer.activations);
  if (layer.scales) json["weight_scales"] = spellingOf(*layer.scales);
  if (layer.symmetry) json["weight_symmetry"] = spellingOf(*layer.symmetry);
  if (layer.ranges) json["ranges"] = spellingOf(*layer.ranges);
  if (layer.limits) json["limits"] = {layer.limits->min, layer.limits->max};
  return json;
}

void addQuantization(const QuantizationOptions& options, Json& json) {
  json["weight_scales"] = spellingOf(options.scales);
  if (options.symmetry) json["weight_symmetry"] = spellingOf(*options.symmetry);
  json["ranges"] = spellingOf(options.ranges);
  json["percentile"] = options.percentile;
  for (const auto& [name, layer] : options.layers) {
    if (layer != LayerOverride()) json[kLayersKey][name] = layerJson(layer);
  }
}

// Defaults are written too, so that a recipe keeps its meaning if they change.
Result<std::string> recipeText(const Recipe& recipe, const fs::path& folder) try {
  Json json{{kVersionKey, kRecipeVersion}};
  for (const auto& [key, path] :
       {std::pair("model", recipe.model), std::pair("calibration", recipe.calibration),
        std::pair("samples", recipe.samples), std::pair("labels", recipe.labels)}) {
    if (!path.empty()) {
      json[key] = TRY(anchoredPath(path)).lexically_proximate(folder).generic_string();
    }
  }
  json["quantize"] = spellingOf(recipe.quantize);
  json["target"] = spellingOf(recipe.passes.target);
  addQuantization(recipe.quantization, json);
  json["io_layout"] = spellingOf(recipe.passes.ioLayout);
  if (recipe.ioType) json["io_type"] = spellingOf(*recipe.ioType);
  if (!recipe.passes.inputShapes.empty()) json["input_shape"] = recipe.passes.inputShapes;
  if (!recipe.passes.inputValues.empty()) json["input_value"] = recipe.passes.inputValues;
  json["shared_weights"] = spellingOf(recipe.passes.sharedWeights);
  json["rounding"] = spellingOf(recipe.rounding);
  if (!recipe.until.empty()) json["until"] = recipe.until;
  json[kPreprocessingKey] = preprocessingJson(recipe.preprocessing);
  return json.dump(2) + "\n";
} catch (const Json::type_error&) {
  return fail("a path or a name is not UTF-8, so JSON cannot hold it. Rename it.");
}

}  // namespace

Result<Recipe> readRecipe(const fs::path& path) {
  const std::string text = TRY(readFile(path));
  RecipeReader reader{.folder = path.parent_path()};
  TRY(reader.read(text).context("{}", path.string()));
  return std::move(reader.recipe);
}

Result<void> saveRecipe(const Recipe& recipe, const fs::path& path) {
  if (formatOf(path)) return fail("{}: that is a model's name; end it in .json.", path.string());
  if (std::error_code unknown;
      extensionOf(path) != ".json" && fs::exists(path, unknown) && !readRecipe(path)) {
    return fail("{}: that file is no recipe, and would be lost; end the name in .json.",
                path.string());
  }
  const fs::path folder = TRY(anchoredPath(path)).parent_path();
  const std::string text = TRY(recipeText(recipe, folder).context("{}", path.string()));
  return writeFileAtomically(path, text);
}

Result<Recipe> recipeFor(const fs::path& modelOrRecipe) {
  if (formatOf(modelOrRecipe)) return Recipe{.model = modelOrRecipe};
  Result<Recipe> recipe = readRecipe(modelOrRecipe);
  if (!recipe && extensionOf(modelOrRecipe) != ".json") {
    recipe.error().message += " It was read as a recipe; a model's name ends in .onnx or .tflite.";
  }
  return recipe;
}

}  // namespace lowerdeck
