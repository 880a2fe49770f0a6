#include "core/ops/onnx/proto.h"

#include "core/tensor/nibbles.h"

namespace lowerdeck {

void writeProto(const Tensor& tensor, onnx::TensorProto& proto) {
  const bool isPacked =
      tensor.element() == ElementType::Int4 || tensor.element() == ElementType::UInt4;
  const Tensor stored = isPacked ? packInt4(tensor) : tensor;
  const std::string_view bytes(reinterpret_cast<const char*>(stored.bytes().data()),
                               stored.bytes().size());
  if (tensor.element() == ElementType::String) {
    // A string tensor's bytes are a TensorProto that has nothing but its strings.
    CHECK(proto.MergeFromString(bytes));
  } else {
    proto.set_raw_data(bytes);
  }
  proto.set_data_type(static_cast<int32_t>(tensor.element()));
  proto.mutable_dims()->Assign(tensor.shape().begin(), tensor.shape().end());
}

void writeProto(const Attribute& attribute, onnx::AttributeProto& proto) {
  using Kind = onnx::AttributeProto;
  proto.set_name(attribute.name);
  if (const auto* number = std::get_if<int64_t>(&attribute.value)) {
    proto.set_type(Kind::INT);
    proto.set_i(*number);
  } else if (const auto* real = std::get_if<float>(&attribute.value)) {
    proto.set_type(Kind::FLOAT);
    proto.set_f(*real);
  } else if (const auto* text = std::get_if<std::string>(&attribute.value)) {
    proto.set_type(Kind::STRING);
    proto.set_s(*text);
  } else if (const auto* numbers = std::get_if<Ints>(&attribute.value)) {
    proto.set_type(Kind::INTS);
    proto.mutable_ints()->Assign(numbers->begin(), numbers->end());
  } else if (const auto* reals = std::get_if<std::vector<float>>(&attribute.value)) {
    proto.set_type(Kind::FLOATS);
    proto.mutable_floats()->Assign(reals->begin(), reals->end());
  } else if (const auto* texts = std::get_if<std::vector<std::string>>(&attribute.value)) {
    proto.set_type(Kind::STRINGS);
    proto.mutable_strings()->Assign(texts->begin(), texts->end());
  } else if (const auto* constant = std::get_if<Constant>(&attribute.value)) {
    proto.set_type(Kind::TENSOR);
    writeProto(constant->load(), *proto.mutable_t());
  } else {
    CHECK(proto.ParseFromString(std::get<ForeignAttribute>(attribute.value).bytes));
  }
}

void writeProto(const TensorType& type, onnx::TypeProto& proto) {
  onnx::TypeProto::Tensor& tensor = *proto.mutable_tensor_type();
  tensor.set_elem_type(static_cast<int32_t>(type.element));
  if (!type.ranked) return;
  tensor.mutable_shape()->Clear();
  for (int64_t axis = 0; axis < type.rank(); ++axis) {
    onnx::TensorShapeProto::Dimension& dim = *tensor.mutable_shape()->add_dim();
    if (type.shape[axis] >= 0) dim.set_dim_value(type.shape[axis]);
    if (!type.dimName(axis).empty()) dim.set_dim_param(type.dimName(axis));
  }
}

TensorType typeFromProto(const onnx::TypeProto& proto) {
  const onnx::TypeProto::Tensor& tensor = proto.tensor_type();
  TensorType type{.element = static_cast<ElementType>(tensor.elem_type()),
                  .ranked = tensor.has_shape()};
  for (const auto& dim : tensor.shape().dim()) {
    type.shape.push_back(dim.has_dim_value() && dim.dim_value() >= 0 ? dim.dim_value() : kFreeDim);
    type.dimNames.push_back(dim.dim_param());
  }
  if (isStatic(type.shape)) type.dimNames = {};
  return type;
}

}  // namespace lowerdeck
