#pragma once

#include <optional>

#include "core/backend/arena.h"
#include "core/project/conversion.h"

namespace lowerdeck {

// What a converted model takes on a device.
struct Footprint {
  int64_t flashBytes = 0;  // The size of its .tflite.
  std::optional<ArenaEstimate> arena;
  double time = 1;  // As relativeTimeOf() gives it.
};

// Fails if the conversion could not be exported as a .tflite.
Result<Footprint> footprintOf(const Conversion& conversion);

// Nothing unless TFLite Micro runs the result, whatever the recipe's target is.
std::optional<ArenaEstimate> arenaOf(const Conversion& conversion);

// The tensor's name, or "scratch".
std::string nameInArena(const Graph& graph, const ArenaTensor& tensor);

// A rough estimate of the result's time on its target, as a share of the float model's.
double relativeTimeOf(const Conversion& conversion);

// The SQNR that a change must win to be worth the time that it adds.
double decibelsForTime(double before, double after);

}  // namespace lowerdeck
