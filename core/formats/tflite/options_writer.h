#pragma once

#include <schema_generated.h>

#include "core/graph/graph.h"
#include "core/ops/tfl/builtin.h"

namespace lowerdeck {

struct WrittenOptions {
  schema::BuiltinOptions type = schema::BuiltinOptions::NONE;
  flatbuffers::Offset<void> table;
};

// The node's tensors all have types that TFLite knows.
WrittenOptions writeOptions(flatbuffers::FlatBufferBuilder& file, tfl::Builtin builtin,
                            const Graph& graph, const Node& node);

}  // namespace lowerdeck
