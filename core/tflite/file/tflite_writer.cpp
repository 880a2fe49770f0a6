#include "core/tflite/file/tflite_writer.h"
#include <algorithm>
#include "core/tflite/file/subgraph_writer.h"
#include "core/tflite/file/tensor_reader.h"
#include "core/tflite/file/tflite_reader.h"

namespace lowerdeck {
namespace {

// The ports under the names that a signature gave to the tensors that they were in the file. A port
// that an edit added or renamed goes by its own name.
std::vector<Port> portsNamedBy(
    const flatbuffers::Vector<flatbuffers::Offset<schema::TensorMap>>* names,
    const std::vector<Port>& ports, const SourceFile& source) {
  std::vector<Port> named;
  std::vector<Port> others = ports;
  for (const auto* entry : elementsOf<const schema::TensorMap*>(names)) {
    const auto id = static_cast<ValueId>(entry->tensor_index());
    const schema::Tensor* tensor = source.tensor(id);
    const std::string name = tensor ? flatbuffers::GetString(tensor->name()) : "";
    const auto port = std::ranges::find(
        ports, name.empty() ? fmt::format("tensor_{}", entry->tensor_index()) : name, &Port::name);
    if (port == ports.end()) continue;
    named.push_back({flatbuffers::GetString(entry->name()), port->value});
    std::erase_if(others, [&](const Port& other) { return other.name == port->name; });
  }
  named.insert(named.end(), others.begin(), others.end());
  return named;
}

class TfliteWriter {
 public:
  TfliteWriter(const Graph& graph, TfliteDialect dialect, size_t largestFlatBuffer)
      : graph_(graph),
        source_(SourceFile::of(graph)),
        writing_{dialect, BufferTable(largestFlatBuffer)} {}

  Result<FileContents> write() {
    const auto given = elementsOf<const schema::SignatureDef*>(
        source_ ? source_->model().signature_defs() : nullptr);
    // The source's other signatures are written as they came. By the index of their subgraph.
    std::map<uint32_t, Graph> graphs{{source_ ? source_->mainIndex() : 0, graph_}};
    const auto addGraph = [&](const std::string& key) -> Result<void> {
      const uint32_t index = TRY(subgraphOf(source_->model(), key));
      if (!graphs.contains(index))
        graphs[index] = TRY(parseTflite(graph_.info().file, {key, /*keepsFreeBatch=*/true})
                                .context("signature '{}'", key));
      return {};
    };
    if (source_) TRY(addGraph(""));
    for (const schema::SignatureDef* signature : given)
      TRY(addGraph(flatbuffers::GetString(signature->signature_key())));
    writing_.subgraphs.resize(graphs.size());
    Tables<schema::SignatureDef> signatures;
    for (uint32_t index = 0; const auto& [old, graph] : graphs) {
      const TensorIndices tensors = TRY(writeSubgraph(writing_, graph, index));
      if (given.empty()) signatures.push_back(addSignature(nullptr, graph, index, tensors));
      for (const schema::SignatureDef* signature : given) {
        if (signature->subgraph_index() == old)
          signatures.push_back(addSignature(signature, graph, index, tensors));
      }
      ++index;
    }
    const Tables<schema::Metadata> metadata = TRY(addMetadata());
    const Tables<schema::Buffer> buffers = writing_.buffers.addRecords(file_);
    schema::FinishModelBuffer(
        file_, schema::CreateModelDirect(file_, /*version=*/3, &writing_.codes, &writing_.subgraphs,
                                         "Lowerdeck", &buffers, nullptr,
                                         metadata.empty() ? nullptr : &metadata, &signatures));
    FileContents contents = writing_.buffers.layOut(file_);
    if (source_) contents.append(TRY(source_->archiveAt(contents.size())));
    return contents;
  }

 private:
  using TensorIndices = std::unordered_map<ValueId, int32_t>;

  Result<Tables<schema::Metadata>> addMetadata() {
    Tables<schema::Metadata> entries;
    std::vector<SourceFile::Metadata> all;
    if (source_) all = TRY(source_->lastingMetadata());
    for (const auto& edit : graph_.info().metadataEdits) {
      std::erase_if(all, [&](const auto& entry) { return entry.name == edit.first; });
      if (!edit.second) continue;
      all.push_back(
          {edit.first, Tensor::list<uint8_t>({edit.second->begin(), edit.second->end()})});
    }
    for (const auto& [name, bytes] : all) {
      const uint32_t buffer = writing_.buffers.add(bytes);
      entries.push_back(schema::CreateMetadata(file_, file_.CreateString(name), buffer));
    }
    return entries;
  }

  flatbuffers::Offset<schema::SignatureDef> addSignature(const schema::SignatureDef* given,
                                                         const Graph& graph, uint32_t index,
                                                         const TensorIndices& tensors) {
    const auto mapOf = [&](std::vector<Port> ports, const auto* names) {
      std::erase_if(ports, [](const Port& port) { return port.variable.has_value(); });
      Tables<schema::TensorMap> entries;
      for (const Port& port : given ? portsNamedBy(names, ports, *SourceFile::of(graph)) : ports)
        entries.push_back(
            schema::CreateTensorMap(file_, file_.CreateString(port.name), tensors.at(port.value)));
      return entries;
    };
    const Tables<schema::TensorMap> inputs =
        mapOf(graph.inputs(), given ? given->inputs() : nullptr);
    const Tables<schema::TensorMap> outputs =
        mapOf(graph.outputs(), given ? given->outputs() : nullptr);
    return schema::CreateSignatureDefDirect(
        file_, &inputs, &outputs,
        given ? flatbuffers::GetCstring(given->signature_key()) : "serving_default", index);
  }

  const Graph& graph_;
  std::optional<SourceFile> source_;
  TfliteWriting writing_;
  flatbuffers::FlatBufferBuilder& file_ = writing_.file;
};

}  // namespace

std::string unchangedTflite(const Graph& graph) {
  std::string bytes(graph.info().file.text());
  CHECK(SourceFile::of(graph).has_value());
  const schema::SubGraph& main = *schema::GetModel(bytes.data())->subgraphs()->Get(0);
  for (const auto* tensor : elementsOf<const schema::Tensor*>(main.tensors())) {
    if (!tensor->quantization() || !tensor->shape() || tensor->shape()->size() != 1) continue;
    auto* record = reinterpret_cast<flatbuffers::Table*>(
        const_cast<schema::QuantizationParameters*>(tensor->quantization()));
    record->SetField<int32_t>(schema::QuantizationParameters::VT_QUANTIZED_DIMENSION, 0, 0);
  }
  return bytes;
}

Result<std::string> writeTflite(const Graph& graph, TfliteDialect dialect) {
  return TRY(layOutTflite(graph, dialect)).str();
}

Result<FileContents> layOutTflite(const Graph& graph, TfliteDialect dialect,
                                  size_t largestFlatBuffer) {
  return TfliteWriter(graph, dialect, largestFlatBuffer).write();
}

}  // namespace lowerdeck
