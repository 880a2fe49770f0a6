#pragma once

#include <onnx/onnx_pb.h>

#include "core/ops/onnx/onnx_op.h"

// Our records as libonnx's messages. The protobuf header is slow to compile: include this one only
// in ops/onnx and formats/onnx.
namespace lowerdeck {

void writeProto(const Tensor& tensor, onnx::TensorProto& proto);
void writeProto(const Attribute& attribute, onnx::AttributeProto& proto);
// A quantized type is written as its stored elements.
void writeProto(const TensorType& type, onnx::TypeProto& proto);

// Sequences, maps and optionals give a type of which nothing is known.
TensorType typeFromProto(const onnx::TypeProto& proto);

}  // namespace lowerdeck
