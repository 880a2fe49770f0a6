#pragma once

#include "core/base/file_contents.h"
#include "core/graph/graph.h"

namespace lowerdeck::mnn {

// For a graph of a file's operators and their conversions. All weights go into the one file.
Result<FileContents> layOutMnn(const Graph& graph);

}  // namespace lowerdeck::mnn
