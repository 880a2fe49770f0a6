#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/quant/scheme.h"

namespace lowerdeck {

// They take effect in this order, wherever they stand in a recipe.
enum class FixKind {
  SplitOutput,   // Gives each input of a CONCATENATION an output of its own.
  Equalize,      // Scales the channels of a layer's output to like ranges; its readers undo that.
  SetTypes,      // Other types for a layer. A recipe keeps it among the settings of single layers.
  NarrowRange,   // Ends an int8 range where the readers stop telling values apart.
  WidenRange,    // Doubles an int16 range, for inputs that go beyond the calibration samples.
  SearchRange,   // The int8 range that gave the model's outputs the least error.
  RoundWeights,  // The codes and the bias that give the layer's output the least error.
  CorrectBias,   // Takes the mean error of each channel out of the bias.
};

inline constexpr std::array<std::string_view, 8> kFixNames{
    "split-output", "equalize",     "set-types",     "narrow-range",
    "widen-range",  "search-range", "round-weights", "correct-bias"};
inline std::string spellingOf(FixKind kind) {
  return std::string(kFixNames.at(static_cast<size_t>(kind)));
}

// A way to win back accuracy. What it needs to know, it learns from the calibration samples.
struct Fix {
  FixKind kind = FixKind::Equalize;
  // Names of source nodes or lowered nodes, or for a range also of inputs. Empty for every layer
  // that it applies to, which SplitOutput, SetTypes and SearchRange do not allow.
  std::vector<std::string> layers;

  bool mul = true;                    // Equalize: it may add a per-channel MUL to get past a gate.
  std::optional<RealRange> limits;    // SearchRange: what the search found.
  std::optional<WeightType> weights;  // SetTypes
  std::optional<ActivationType> activations;  // SetTypes

  bool operator==(const Fix&) const = default;
};

}  // namespace lowerdeck
