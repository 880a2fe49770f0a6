#include "core/onnx/tensor_reader.h"

#include <charconv>
#include <cstring>

#include "core/base/data_file.h"
#include "core/onnx/large_data.h"
#include "core/tensor/nibbles.h"

namespace lowerdeck {
namespace {

// A constant has no way to return an error, so this one fails the job that asked.
SharedBytes readOrThrow(const ByteSource& data) {
  Result<SharedBytes> bytes = data.read();
  if (!bytes) throw std::runtime_error(bytes.error().message);
  return std::move(bytes).take();
}

SharedBytes ownedBytes(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {owner, std::as_bytes(std::span(*owner))};
}

// The low `size` bytes of each number of a typed field, as raw_data would hold them.
template <class Field>
SharedBytes packField(const Field& field, size_t size) {
  size = std::min(size, sizeof(field[0]));
  std::string bytes(field.size() * size, '\0');
  for (int i = 0; i < field.size(); ++i) std::memcpy(&bytes[i * size], &field[i], size);
  return ownedBytes(std::move(bytes));
}

SharedBytes embeddedBytes(const onnx::TensorProto& proto, ElementType element) {
  const auto size = static_cast<size_t>(std::max<int64_t>(sizeOf(element), 1));
  if (element == ElementType::String) {
    onnx::TensorProto strings;
    *strings.mutable_string_data() = proto.string_data();
    return ownedBytes(strings.SerializeAsString());
  }
  if (!proto.float_data().empty()) return packField(proto.float_data(), size);
  if (!proto.double_data().empty()) return packField(proto.double_data(), size);
  if (!proto.int32_data().empty()) return packField(proto.int32_data(), size);
  if (!proto.int64_data().empty()) return packField(proto.int64_data(), size);
  if (!proto.uint64_data().empty()) return packField(proto.uint64_data(), size);
  return ownedBytes(proto.raw_data());
}

Result<size_t> byteCount(const onnx::StringStringEntryProto& entry) {
  size_t count = 0;
  const char* end = entry.value().data() + entry.value().size();
  const auto parsed = std::from_chars(entry.value().data(), end, count);
  if (parsed.ec != std::errc() || parsed.ptr != end) {
    return fail("the {} of its external data is '{}', not a number.", entry.key(), entry.value());
  }
  return count;
}

}  // namespace

std::vector<std::filesystem::path> OnnxTensorReader::dataFiles() const {
  std::vector<std::filesystem::path> paths;
  paths.reserve(files_.size());
  for (const auto& [location, file] : files_) {
    paths.push_back(absolute(path_).parent_path() / location);
  }
  return paths;
}

Result<onnx::ModelProto> OnnxTensorReader::parseModel() const {
  if (model_.size() == 0) return fail("the file is empty.");
  if (model_.size() > static_cast<size_t>(std::numeric_limits<int>::max())) {
    return fail("an ONNX file cannot exceed 2 GB. Save the model with external data.");
  }
  const std::string thinned = TRY(withoutLargeData(model_));
  onnx::ModelProto model;
  if (!model.ParseFromString(thinned) || !model.has_graph()) {
    return fail("this is not an ONNX model, or it is cut short, damaged or nested too deeply.");
  }
  return model;
}

Result<ByteSource> OnnxTensorReader::externalBytes(const onnx::TensorProto& proto) {
  std::string location;
  size_t offset = 0;
  std::optional<size_t> length;
  for (const onnx::StringStringEntryProto& entry : proto.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() == "offset") offset = TRY(byteCount(entry));
    if (entry.key() == "length") length = TRY(byteCount(entry));
  }
  if (location != kOwnFile && !files_.contains(location)) {
    const std::filesystem::path data = TRY(dataFileOf(path_, location));
    files_[location] = TRY(ByteSource::open(data, copyAllowance_).context("its external data"));
    copyAllowance_ -= std::min(copyAllowance_, files_[location].size());
  }
  const ByteSource& file = location == kOwnFile ? model_ : files_[location];
  if (offset > file.size() || length.value_or(0) > file.size() - offset) {
    return fail("it needs {} bytes from offset {} of '{}', which has only {}.", length.value_or(0),
                offset, location, file.size());
  }
  return file.slice(offset, length.value_or(file.size() - offset));
}

Result<Constant> OnnxTensorReader::read(const onnx::TensorProto& proto) {
  const auto element = static_cast<ElementType>(proto.data_type());
  if (element == ElementType::Unknown) return fail("it has no element type.");
  const Shape shape(proto.dims().begin(), proto.dims().end());
  const int64_t count = TRY(checkedElementCount(shape));
  const bool isExternal = proto.data_location() == onnx::TensorProto::EXTERNAL;
  const ByteSource data =
      isExternal ? TRY(externalBytes(proto)) : ByteSource(embeddedBytes(proto, element));
  if (sizeOf(element) == 0) return Constant(Tensor(element, shape, TRY(data.read())));

  const bool isPacked = element == ElementType::Int4 || element == ElementType::UInt4;
  const int64_t expected = isPacked ? (count + 1) / 2 : count * sizeOf(element);
  if (data.size() != static_cast<size_t>(expected)) {
    return fail("it has {} bytes of data, but {} {} needs {}.", data.size(), nameOf(element),
                shapeText(shape), expected);
  }
  if (isPacked) {
    return Constant::derived(element, shape,
                             [=] { return unpackInt4(readOrThrow(data).bytes, shape, element); });
  }
  return Constant::derived(element, shape,
                           [=] { return Tensor(element, shape, readOrThrow(data)); });
}

Result<Constant> OnnxTensorReader::read(const onnx::SparseTensorProto& proto) {
  const Shape shape(proto.dims().begin(), proto.dims().end());
  const int64_t count = TRY(checkedElementCount(shape));
  const Tensor values = TRY(read(proto.values())).load();
  const Tensor indices = TRY(read(proto.indices())).load();
  // One flat index for each value, or one row of coordinates.
  const Ints strides = indices.rank() == 2 ? stridesOf(shape) : Ints{1};
  const Shape limits = indices.rank() == 2 ? shape : Shape{count};
  if (sizeOf(values.element()) == 0 || !isInteger(indices.element()) ||
      indices.size() != values.size() * std::ssize(strides)) {
    return fail("its {} sparse values do not match its indices of {}.", values.size(),
                shapeText(indices.shape()));
  }
  Ints positions(values.size());
  const Ints coordinates = indices.toInts();
  for (size_t i = 0; i < coordinates.size(); ++i) {
    const size_t axis = i % strides.size();
    if (coordinates[i] < 0 || coordinates[i] >= limits[axis]) {
      return fail("the sparse index {} is outside {}.", coordinates[i], shapeText(shape));
    }
    positions[i / strides.size()] += coordinates[i] * strides[axis];
  }
  return Constant::derived(values.element(), shape, [=] {
    Tensor dense(values.element(), shape);
    const int64_t size = sizeOf(values.element());
    for (int64_t i = 0; i < values.size(); ++i) {
      std::memcpy(&dense.mutableBytes()[positions[i] * size], &values.bytes()[i * size], size);
    }
    return dense;
  });
}

}  // namespace lowerdeck
