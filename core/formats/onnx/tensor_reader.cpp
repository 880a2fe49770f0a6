#include "core/formats/onnx/tensor_reader.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/unknown_field_set.h>
#include <google/protobuf/wire_format_lite.h>

#include <charconv>
#include <cstring>

namespace lowerdeck {
namespace {

// The location of external data that is in the model's own file. No file can have this name.
constexpr std::string_view kOwnFile{"\0", 1};

// The messages on the way from a model to its tensors.
enum class Message { Model, Graph, Node, Attribute, Tensor, RawData, Other };

Message fieldOf(Message parent, int number) {
  using enum Message;
  if (parent == Model && number == onnx::ModelProto::kGraphFieldNumber) return Graph;
  if (parent == Graph && number == onnx::GraphProto::kNodeFieldNumber) return Node;
  if (parent == Graph && number == onnx::GraphProto::kInitializerFieldNumber) return Tensor;
  if (parent == Node && number == onnx::NodeProto::kAttributeFieldNumber) return Attribute;
  if (parent == Attribute && number == onnx::AttributeProto::kTFieldNumber) return Tensor;
  if (parent == Tensor && number == onnx::TensorProto::kRawDataFieldNumber) return RawData;
  return Other;
}

std::string referenceTo(std::string_view data, std::string_view file) {
  onnx::TensorProto fields;
  fields.set_data_location(onnx::TensorProto::EXTERNAL);
  for (const auto& [key, value] : {std::pair{"location", std::string(kOwnFile)},
                                   {"offset", std::to_string(data.data() - file.data())},
                                   {"length", std::to_string(data.size())}}) {
    onnx::StringStringEntryProto& entry = *fields.add_external_data();
    entry.set_key(key);
    entry.set_value(value);
  }
  return fields.SerializeAsString();
}

// The message with each large raw_data replaced by a reference into `file`. Whatever is malformed
// is copied as it is, for the parser to refuse.
std::string withoutLargeData(std::string_view message, Message kind, std::string_view file) {
  using Wire = google::protobuf::internal::WireFormatLite;
  constexpr uint32_t kLargeBytes = 4096;
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const uint8_t*>(message.data()),
                                               static_cast<int>(message.size()));
  std::string result;
  size_t copied = 0;
  for (size_t start = 0; const uint32_t tag = input.ReadTag(); start = input.CurrentPosition()) {
    if (Wire::GetTagWireType(tag) != Wire::WIRETYPE_LENGTH_DELIMITED) {
      if (!Wire::SkipField(&input, tag)) break;
      continue;
    }
    uint32_t size = 0;
    if (!input.ReadVarint32(&size) || !input.Skip(static_cast<int>(size))) break;
    const Message field = fieldOf(kind, Wire::GetTagFieldNumber(tag));
    if (field == Message::Other || size < kLargeBytes) continue;

    result += message.substr(copied, start - copied);
    copied = input.CurrentPosition();
    const std::string_view contents = message.substr(copied - size, size);
    if (field == Message::RawData) {
      result += referenceTo(contents, file);
    } else {
      google::protobuf::UnknownFieldSet wrapper;
      wrapper.AddLengthDelimited(Wire::GetTagFieldNumber(tag),
                                 withoutLargeData(contents, field, file));
      std::string wrapped;
      CHECK(wrapper.SerializeToString(&wrapped));
      result += wrapped;
    }
  }
  return result.append(message.substr(copied));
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

// ONNX puts the element with the even index in the low nibble.
Tensor unpackNibbles(const SharedBytes& packed, ElementType element, const Shape& shape) {
  Tensor tensor(element, shape);
  const std::span<int8_t> codes = tensor.mutableData<int8_t>();
  for (size_t i = 0; i < codes.size(); ++i) {
    const int nibble = (static_cast<int>(packed.bytes[i / 2]) >> (i % 2 * 4)) & 0xF;
    codes[i] =
        static_cast<int8_t>(element == ElementType::Int4 && nibble > 7 ? nibble - 16 : nibble);
  }
  return tensor;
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

Result<onnx::ModelProto> OnnxTensorReader::parseModel() const {
  const std::string_view file = model_.text();
  if (file.empty()) return fail("the file is empty.");
  if (file.starts_with("version https://git-lfs")) {
    return fail("this is a Git LFS pointer, not the model itself. Run 'git lfs pull'.");
  }
  if (file.size() > static_cast<size_t>(std::numeric_limits<int>::max())) {
    return fail("an ONNX file cannot exceed 2 GB. Save the model with external data.");
  }
  onnx::ModelProto model;
  if (!model.ParseFromString(withoutLargeData(file, Message::Model, file)) || !model.has_graph()) {
    return fail("this is not an ONNX model, or it is cut short or damaged.");
  }
  return model;
}

Result<SharedBytes> OnnxTensorReader::externalBytes(const onnx::TensorProto& proto) {
  std::string location;
  size_t offset = 0;
  std::optional<size_t> length;
  for (const onnx::StringStringEntryProto& entry : proto.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() == "offset") offset = TRY(byteCount(entry));
    if (entry.key() == "length") length = TRY(byteCount(entry));
  }
  if (location != kOwnFile && !files_.contains(location)) {
    const std::filesystem::path relative = std::filesystem::path(location).lexically_normal();
    if (relative.empty() || relative.is_absolute() || *relative.begin() == "..") {
      return fail("its external data '{}' is not in the model's folder.", location);
    }
    files_[location] = TRY(snapshotFile(folder_ / relative).context("its external data"));
  }
  const SharedBytes& file = location == kOwnFile ? model_ : files_[location];
  if (offset > file.bytes.size() || length.value_or(0) > file.bytes.size() - offset) {
    return fail("it needs {} bytes from offset {} of '{}', which has only {}.", length.value_or(0),
                offset, location, file.bytes.size());
  }
  return file.slice(offset, length.value_or(file.bytes.size() - offset));
}

Result<Constant> OnnxTensorReader::read(const onnx::TensorProto& proto) {
  const auto element = static_cast<ElementType>(proto.data_type());
  if (element == ElementType::Unknown) return fail("it has no element type.");
  const Shape shape(proto.dims().begin(), proto.dims().end());
  const int64_t count = TRY(checkedElementCount(shape));
  const bool isExternal = proto.data_location() == onnx::TensorProto::EXTERNAL;
  const SharedBytes bytes = isExternal ? TRY(externalBytes(proto)) : embeddedBytes(proto, element);
  if (sizeOf(element) == 0) return Constant(Tensor(element, shape, bytes));

  const bool isPacked = element == ElementType::Int4 || element == ElementType::UInt4;
  const int64_t expected = isPacked ? (count + 1) / 2 : count * sizeOf(element);
  if (std::ssize(bytes.bytes) != expected) {
    return fail("it has {} bytes of data, but {} {} needs {}.", bytes.bytes.size(), nameOf(element),
                shapeText(shape), expected);
  }
  if (isPacked) {
    return Constant::derived(element, shape, [=] { return unpackNibbles(bytes, element, shape); });
  }
  // Lazily, because data that is not aligned in its file has to be copied.
  return Constant::derived(element, shape, [=] { return Tensor(element, shape, bytes); });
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
