#pragma once

#include <filesystem>

#include "core/base/files.h"
#include "core/graph/graph.h"

namespace lowerdeck {

// Transcribes one signature of a TFLite model, with the subgraphs that it calls, into tfl.* nodes;
// an operator that we do not know becomes a tfl::Opaque. Weights stay in a mapped snapshot of the
// file. The graph's info keeps the whole file, for the writer. Errors start with the path.
Result<Graph> readTflite(const std::filesystem::path& path);

// The same for a model in memory.
Result<Graph> parseTflite(const SharedBytes& model, const ModelView& view = {});

}  // namespace lowerdeck
