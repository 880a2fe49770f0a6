#pragma once

#include <schema_generated.h>
#include <string>

#include "core/graph/graph.h"
#include "core/tflite/file/options_writer.h"
#include "core/tflite/ops/opaque.h"

namespace lowerdeck {

// The subgraph that a signature runs. Without a name, it is the first.
Result<uint32_t> subgraphOf(const schema::Model& model, const std::string& signature);

// The file that a graph was read from, for the parts of it that a graph does not hold.
class SourceFile {
 public:
  // Nothing unless the graph came from a .tflite. The graph must outlive the result.
  static std::optional<SourceFile> of(const Graph& graph);

  const schema::Model& model() const { return *schema::GetModel(bytes_.data()); }
  const schema::SubGraph& main() const { return *model().subgraphs()->Get(main_); }
  uint32_t mainIndex() const { return main_; }  // Of the subgraph that the graph shows.
  const schema::Operator& recordOf(const tfl::Opaque& op) const {
    return *model().subgraphs()->Get(op.subgraph)->operators()->Get(op.record);
  }
  // Null for a value that the file did not have.
  const schema::Tensor* tensor(ValueId id) const;

  // Writes the operator's options, of whatever kind, byte for byte.
  Result<WrittenOptions> copyOptions(const schema::Operator& record,
                                     flatbuffers::FlatBufferBuilder& file) const;

  struct Metadata {
    std::string name;
    Tensor bytes;
  };
  // Without the entries that stop being true when the graph changes.
  Result<std::vector<Metadata>> lastingMetadata() const;

  // The ZIP archive of label files that may end the file, made to start at `offset`; or nothing.
  Result<std::string> archiveAt(size_t offset) const;

 private:
  SourceFile(std::string_view bytes, const std::string& signature)
      : bytes_(bytes), main_(subgraphOf(model(), signature).value()) {}

  std::string_view bytes_;
  uint32_t main_;
};

}  // namespace lowerdeck
