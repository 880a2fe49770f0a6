#pragma once

#include <filesystem>
#include <string>

#include "core/project/conversion.h"

namespace lowerdeck {

// The state that a file of this format holds. That is the last one, except that an .onnx with
// neither quantization nor `until` holds the end of the Fuse pass. An error lists every blocker.
Result<Graph> exportedGraph(const Conversion& conversion, ModelFormat format);

Result<std::string> exportBytes(const Conversion& conversion, ModelFormat format);

// Writes the format that the extension names, and returns the size in bytes. The file is read back
// and verified before it gets its name, so after a failure or a cancellation an old one is as it
// was.
Result<int64_t> exportModel(const Conversion& conversion, const std::filesystem::path& path,
                            const Task& task = {});

// The same for the state after `step` steps, as an .onnx. Step 0 is the source.
Result<int64_t> exportStep(const Conversion& conversion, int64_t step,
                           const std::filesystem::path& path, const Task& task = {});

// The recipe without the passes whose results a file of this format would not hold.
Recipe trimmedFor(Recipe recipe, ModelFormat format);

}  // namespace lowerdeck
