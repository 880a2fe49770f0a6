#pragma once

#include <string>

#include "core/graph/graph.h"

namespace lowerdeck {

struct TfliteDialect {
  // For NeuroPilot: per-channel weights carry each channel's min and max, and layers name the type
  // of their bias.
  bool mediaTek = false;
};

// Serializes a graph of tfl.* nodes with static shapes. The same graph gives the same bytes.
// Whether a target runs the result is not checked here: see findBlockers.
//
// A graph from a .tflite keeps that file's opaque operators, signatures and metadata. It is refused
// if the file has further subgraphs.
Result<std::string> writeTflite(const Graph& graph, TfliteDialect dialect = {});

// The file that the graph was read from, byte for byte, except that a list of numbers whose scales
// claim an axis other than its only one is put right: LiteRT refuses that.
std::string unchangedTflite(const Graph& graph);

}  // namespace lowerdeck
