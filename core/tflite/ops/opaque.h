#pragma once

#include <string>

#include <functional>
#include "core/graph/builder.h"
#include "core/tflite/ops/builtin.h"

namespace lowerdeck::tfl {

// An operator of a TFLite file that has no struct here, or that uses options its struct lacks.
// It can be inspected and written back. It runs only if it has a meaning.
struct Opaque {
  std::string type;     // "SVDF", or a custom operator's name.
  std::string reason;   // Why it is opaque.
  Types outputs;        // Their real types, as the file gives them.
  uint32_t record = 0;  // Its index among the operators of its subgraph.
  uint32_t subgraph = 0;
  std::function<ValueIds(Builder&, const ValueIds&)> meaning;

  std::string name() const { return "tfl." + type; }
  OpDescription describe(const Operands&) const {
    if (meaning) return {.title = type};
    return {.title = type, .properties = {{"not run", reason}}};
  }

  Result<Types> infer(const Operands&, int) const { return outputs; }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    if (meaning) return meaning(builder, inputs);
    return fail("{} can be inspected but not run. {}", type, reason);
  }
};

inline OpTraits traitsOf(const Opaque& op) {
  return {.backend = kPrefix,
          .code = -1,
          .opaque = op.meaning ? std::nullopt : std::optional(op.reason)};
}

}  // namespace lowerdeck::tfl
