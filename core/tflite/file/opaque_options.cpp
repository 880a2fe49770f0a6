#include "core/tflite/file/opaque_options.h"

#include "core/tflite/file/source_file.h"

namespace lowerdeck {

std::string opaqueOptionsOf(const Graph& graph, const tfl::Opaque& op) {
  const std::optional<SourceFile> source = SourceFile::of(graph);
  flatbuffers::FlatBufferBuilder copy;
  if (!source || !source->copyOptions(source->recordOf(op), copy) || copy.GetSize() == 0) {
    return {};
  }
  return {reinterpret_cast<const char*>(copy.GetCurrentBufferPointer()), copy.GetSize()};
}

}  // namespace lowerdeck
