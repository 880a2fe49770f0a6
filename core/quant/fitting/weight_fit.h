#pragma once

#include <optional>
#include <vector>

#include "core/quant/fitting/fitted_layer.h"
#include "core/quant/fitting/layer_rows.h"
#include "core/quant/scales.h"

namespace lowerdeck {

// A quantized layer's constants. Weights are in their stored order.
struct CodedLayer {
  std::vector<float> codes;
  QuantParams quant;
  std::vector<float> bias;  // Real numbers, one for each output channel.
};

struct FitProblem {
  FilterChannels channels;
  std::vector<float> weights;  // Of the float layer.
  std::vector<float> bias;     // Likewise; zeros if it has none.
  CodedLayer coded;            // As it is now.
  FilterFormat format;
  std::optional<LayerScales> scales;  // Missing if its activations are float.
  LayerRows rows;
  // For packed weights: gives the scales that suit these ones, in place of `format`.
  std::function<QuantParams(const std::vector<float>&)> pack;
  bool hasShortScales = false;  // See Packing.
};

// Keeps the codes, and moves each bias by its channel's mean error.
Result<FittedLayer> fitBias(const FitProblem& problem, const Task& task);

// Finds the real weights that best undo the error of the inputs, then rounds them one column at a
// time, each making up for the error of those before it (as GPTQ does), and fits the bias last.
Result<FittedLayer> fitWeights(const FitProblem& problem, const Task& task);

}  // namespace lowerdeck
