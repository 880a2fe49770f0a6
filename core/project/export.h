#pragma once

#include <filesystem>
#include <string>

#include "core/project/conversion.h"
#include "core/project/outputs.h"

namespace lowerdeck {

// The state that a file of this format holds. That is the last one, except that an .onnx with
// neither quantization nor `until` holds the end of the Fuse pass. An error lists every blocker.
Result<Graph> exportedGraph(const Conversion& conversion, ModelFormat format);

// The passes that lead from that graph to the operators of the file, if it needs any.
Result<Timeline> exportSteps(const Conversion& conversion, ModelFormat format, const Task& task);

Result<std::string> exportBytes(const Conversion& conversion, ModelFormat format);

FileKind fileKindOf(ModelFormat format);

// Adds a file of the format that the extension names, which it reads back and verifies. Returns the
// size in bytes.
Result<int64_t> exportModel(const Conversion& conversion, const std::filesystem::path& path,
                            Outputs& outputs, const Task& task);

// The same for the state after `step` steps, as an .onnx. Step 0 is the source.
Result<int64_t> exportStep(const Conversion& conversion, int64_t step,
                           const std::filesystem::path& path, Outputs& outputs, const Task& task);

// A sentence for each input and output whose axes are in another order than the source's.
std::vector<std::string> movedAxesOf(const Graph& graph);

Result<void> checkTargetWrites(Target target, ModelFormat format);

// The recipe without the passes whose results a file of this format would not hold. The first
// target of one backend gives way to that of the format's.
Recipe trimmedFor(Recipe recipe, ModelFormat format);

}  // namespace lowerdeck
