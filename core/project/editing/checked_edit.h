#pragma once

#include <optional>
#include <span>

#include "core/project/conversion.h"

// Adding an edit to a recipe, and taking one out.
namespace lowerdeck {

struct CheckedEdits {
  Recipe recipe;     // With the edits, and with the other entries that had to follow them.
  StepCheck effect;  // How far the last of them moved the outputs.
  std::optional<Graph> edited;  // The source after them, if the last one changed it.
};

// Fails with the reason if one of the edits would break the model. `known` is any conversion of the
// recipe's model; the closer its recipe is to this one, the less is computed.
Result<CheckedEdits> checkEdits(const Conversion& known, const Recipe& recipe,
                                std::span<const Edit> edits, const Task& task);

// Samples get back the preprocessing that it had baked in, and other entries the name it changed.
Recipe withoutEdit(Recipe recipe, size_t index);

// How far one of a conversion's edits, which made a step, moved the outputs.
StepCheck effectOf(const Conversion& conversion, size_t index);

}  // namespace lowerdeck
