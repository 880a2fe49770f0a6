#pragma once

#include <schema_generated.h>
#include <cstring>
#include <vector>

#include <functional>
#include "core/base/files.h"
#include "core/graph/value.h"

namespace lowerdeck {

// Only weights lie beyond the FlatBuffer's limit.
inline flatbuffers::Verifier verifierOf(std::string_view file) {
  return flatbuffers::Verifier(reinterpret_cast<const uint8_t*>(file.data()),
                               std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1),
                               {.max_tables = 1U << 26});
}

// The elements of a vector that a table may leave out.
template <class To, class From>
std::vector<To> elementsOf(const flatbuffers::Vector<From>* list) {
  std::vector<To> elements;
  // The verifier does not promise that 8-byte elements are aligned.
  for (uint32_t i = 0; list && i < list->size(); ++i) {
    if constexpr (std::is_arithmetic_v<From>) {
      From element;
      std::memcpy(&element, list->Data() + i * sizeof(From), sizeof(From));
      elements.push_back(element);
    } else {
      elements.push_back(list->Get(i));
    }
  }
  return elements;
}

// The data of a buffer of `model`, which lies in `file`.
Result<SharedBytes> bufferBytes(uint32_t index, const schema::Model& model,
                                const SharedBytes& file);

// Gives the contents of another tensor of the subgraph, which may hold scales.
using SiblingTensor = std::function<Result<Constant>(int32_t index)>;

// The type and contents of a tensor of `model`, which lies in `file`.
Result<Value> readTfliteTensor(const schema::Tensor& tensor, const schema::Model& model,
                               const SharedBytes& file, const SiblingTensor& sibling);

}  // namespace lowerdeck
