#include "core/formats/tflite/buffer_table.h"

#include <string_view>

#include "core/formats/tflite/tensor_types.h"

namespace lowerdeck {
namespace {

constexpr size_t kBufferAlignment = 16;
// A FlatBuffer ends at 2 GB. This leaves room for the tables that follow the weights.
constexpr size_t kMaxWeightBytes = (size_t{1} << 31) - (size_t{32} << 20);

Tensor storedForm(const Constant& constant) {
  return constant.element() == ElementType::Int4 ? packInt4(constant.load()) : constant.load();
}

std::string_view charactersOf(const Tensor& tensor) {
  return {reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size()};
}

}  // namespace

BufferTable::BufferTable(flatbuffers::FlatBufferBuilder& file)
    : file_(file), buffers_{schema::CreateBuffer(file)} {}

Result<uint32_t> BufferTable::add(const Constant& constant) {
  const Tensor tensor = storedForm(constant);
  const std::string_view bytes = charactersOf(tensor);
  if (bytes.empty()) return 0;

  const size_t hash = std::hash<std::string_view>{}(bytes);
  for (auto [at, end] = byHash_.equal_range(hash); at != end; ++at) {
    if (charactersOf(storedForm(at->second.constant)) == bytes) return at->second.index;
  }
  if (file_.GetSize() + bytes.size() > kMaxWeightBytes) {
    return fail("The weights are more than the 2 GB that fit in a .tflite. Quantize the model.");
  }
  file_.ForceVectorAlignment(bytes.size(), 1, kBufferAlignment);
  const auto data =
      file_.CreateVector(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  const auto index = static_cast<uint32_t>(buffers_.size());
  buffers_.push_back(schema::CreateBuffer(file_, data));
  byHash_.emplace(hash, Stored{constant, index});
  return index;
}

}  // namespace lowerdeck
