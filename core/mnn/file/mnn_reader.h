#pragma once

#include <filesystem>

#include "core/graph/graph.h"

namespace lowerdeck::mnn {

// Subgraphs become the bodies of ONNX's If and Loop. A file states only the shapes of its inputs
// and constants, so shapes that it computes are left open. Errors start with the path.
Result<Graph> readMnn(const std::filesystem::path& path);

// Without a path, a model with external weights is refused.
Result<Graph> parseMnn(const SharedBytes& file, const std::filesystem::path& path = {});

}  // namespace lowerdeck::mnn
