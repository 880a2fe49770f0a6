#pragma once

#include <optional>
#include <vector>

#include "core/project/conversion.h"

namespace lowerdeck {

// What Arm's compiler says of a model, with its default memory system.
struct VelaFigures {
  std::string_view configuration;  // "ethos-u55-128"
  int64_t sramBytes = 0;
  int64_t dramBytes = 0;
  int64_t flashBytes = 0;
  int64_t cycles = 0;

  std::vector<Property> facts() const;
};

// Nothing unless the target is an Ethos-U and `vela` is on the PATH.
Result<std::optional<VelaFigures>> compileWithVela(const Conversion& conversion, const Task& task);

}  // namespace lowerdeck
