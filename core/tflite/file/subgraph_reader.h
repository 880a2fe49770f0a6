#pragma once

#include <map>
#include <optional>
#include <string>
#include "core/graph/graph.h"
#include "core/tflite/file/tensor_reader.h"

namespace lowerdeck {

// What the readers of a file's subgraphs share.
struct TfliteReading {
  const schema::Model& model;
  const SharedBytes& file;
  // Whether each tensor has the shape that is stored, whatever its signature leaves free.
  bool isFixed = true;
  bool hasFreeInputs = false;
  // If not empty, why subgraphs and variables are not followed. Their operators are opaque then.
  std::string whyOpaque;
  GraphParts parts;
};

// Adds a subgraph to the parts, as the main one: the ids of its values are its tensors' indices.
// The branches of an IF join the graph, a WHILE gets a body, and each variable a pair of ports.
Result<void> readMainSubgraph(TfliteReading& reading, uint32_t index);

}  // namespace lowerdeck
