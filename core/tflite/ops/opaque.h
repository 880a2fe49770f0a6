#pragma once

#include <string>

#include "core/graph/builder.h"
#include "core/tflite/ops/builtin.h"

namespace lowerdeck::tfl {

// An operator of a TFLite file that has no struct here, or that uses options its struct lacks.
// It can be inspected and written back, but not run.
struct Opaque {
  std::string type;     // "SVDF", or a custom operator's name.
  std::string reason;   // Why it is opaque.
  Types outputs;        // Their real types, as the file gives them.
  uint32_t record = 0;  // Its index among the file's operators.

  std::string name() const { return "tfl." + type; }
  OpDescription describe(const Operands&) const {
    return {.title = type, .properties = {{"not run", reason}}};
  }

  Result<Types> infer(const Operands&, int) const { return outputs; }

  Result<ValueIds> spell(Builder&, const ValueIds&, int) const {
    return fail("{} can be inspected but not run. {}", type, reason);
  }
};

inline OpTraits traitsOf(const Opaque& op) { return {.backend = kPrefix, .opaque = op.reason}; }

}  // namespace lowerdeck::tfl
