#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/graph/graph.h"

namespace lowerdeck {

// One graph, loaded into ONNX Runtime to run on one thread. See floatEngine().
class RuntimeSession {
 public:
  struct Options {
    bool optimizes = false;
    bool packsWeights = true;
  };
  static Result<RuntimeSession> load(const Graph& graph, const ValueIds& outputs, Options options);

  Result<std::vector<Tensor>> run(std::span<const Tensor> inputs) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace lowerdeck
