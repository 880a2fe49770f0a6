#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/advise/fixes/sensitivity.h"
#include "core/advise/tuning/tuning.h"
#include "core/rules/fixes/layer_names.h"

namespace lowerdeck {

Mixture mixtureOf(const Graph& quantized);

// Knows what each part of a model loses to int8 activations and to int4 weights, and so which
// layers to give which types.
class MixturePlanner {
 public:
  // `int8` is a calibrated conversion with int8 weights and activations.
  static Result<MixturePlanner> create(const Conversion& int8, const TuningGoal& goal,
                                       const SampleSet& samples, const Task& task);

  // The recipe with other types. From -1 to 0, `position` is minus the least share of the weights
  // that are int4; from 0 to 1, the largest share of the multiply-adds that are wider. Layers whose
  // types the recipe names keep them.
  Recipe recipeAt(Recipe recipe, double position) const;
  ActivationType wideType() const { return wideType_; }

 private:
  // Layers that must change together for some values to be spared their rounding.
  struct Option {
    std::set<std::string> layers;
    Perturbation perturbation;
    double noise = 0;
  };
  struct Cost {
    double multiplyAdds = 0;  // These are shares of the whole model's.
    double activations = 0;
    double weights = 0;

    void add(const Cost& more) {
      multiplyAdds += more.multiplyAdds;
      activations += more.activations;
      weights += more.weights;
    }
  };
  struct Selection {
    std::set<std::string> layers;
    double noiseLeft = 0;
  };

  MixturePlanner(const Conversion& int8, const TuningGoal& goal);
  void listActivationOptions(const Conversion& int8);
  std::set<NodeId> nodesOf(const std::set<std::string>& layers) const;
  Cost costOf(const std::set<NodeId>& nodes, const std::set<NodeId>& paid = {}) const;
  Selection selectWide(double share, const Option* first) const;
  std::set<std::string> wideLayers(double share) const;
  std::set<std::string> int8WeightLayers(double share) const;

  ActivationType wideType_ = ActivationType::Int16;
  Graph unfixed_;
  Graph graph_;
  LayerNames names_;
  std::map<NodeId, Cost> costs_;
  std::set<NodeId> tooLarge_;  // In int16 they would not fit the arena.
  std::set<NodeId> int8Only_;  // They have no int16 kernel.
  std::vector<Option> activations_;
  std::vector<Option> weights_;
};

}  // namespace lowerdeck
