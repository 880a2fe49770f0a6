#include "core/project/cached.h"

#include <nlohmann/json.hpp>

#include "core/project/recipe_json.h"

namespace lowerdeck {

std::optional<Fingerprint> cacheKeyOf(const Conversion& conversion, const Recipe& recipe,
                                      std::string_view what, const Task& task) {
  if (!conversion.cache) return std::nullopt;
  const Result<RecipeJson> json = recipeJson(recipe, {});
  const std::optional<Fingerprint> contents =
      conversion.cache->contentsOf(recipe.filesWith(conversion.timeline.source()), task);
  if (!json || !contents) return std::nullopt;
  // The steps tell a finished conversion from one that stopped early.
  return fingerprintOf(what, RecipeJson::to_cbor(*json), *contents,
                       conversion.timeline.stepCount());
}

}  // namespace lowerdeck
