#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include "core/tflite/file/buffer_table.h"
#include "core/tflite/file/source_file.h"
#include "core/tflite/file/tflite_writer.h"

namespace lowerdeck {

template <class Table>
using Tables = std::vector<flatbuffers::Offset<Table>>;

// What the writers of a file's subgraphs share.
struct TfliteWriting {
  TfliteDialect dialect;
  BufferTable buffers;
  flatbuffers::FlatBufferBuilder file = flatbuffers::FlatBufferBuilder();
  Tables<schema::SubGraph> subgraphs;
  Tables<schema::OperatorCode> codes;
  std::map<std::tuple<schema::BuiltinOperator, std::string, int>, uint32_t> codeIndices;
  // Tensors that are coded alike share one table. By scales, zero points, axis and lowest numbers.
  std::map<std::tuple<std::vector<float>, Ints, int32_t, std::vector<float>>,
           flatbuffers::Offset<schema::QuantizationParameters>>
      quantizations;
  std::map<Ints, flatbuffers::Offset<flatbuffers::Vector<int64_t>>> zeroPoints;
  std::map<std::string, TensorType> variables;  // As all subgraphs must store them.
  std::vector<int32_t> initializers;            // The subgraphs that give them their first values.
};

// Writes a graph as the subgraph of that index, and appends those of its branches and loops. Gives
// the indices of its tensors.
Result<std::unordered_map<ValueId, int32_t>> writeSubgraph(TfliteWriting& writing,
                                                           const Graph& graph, uint32_t index);

}  // namespace lowerdeck
