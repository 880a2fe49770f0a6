#pragma once

#include <mnn_generated.h>

#include "core/graph/builder.h"

namespace lowerdeck::mnn {

using schema::Format;
using schema::OpType;

inline constexpr std::string_view kPrefix = "mnn";

// An operator as a file has it. What its table stores as arrays, such as weights, are constant
// inputs here, behind the data. NC4HW4 is only a packing: such tensors have NCHW's shapes and axes.
struct Operator {
  OpType type = OpType::Identity;
  schema::OpParameterUnion parameters;
  std::vector<Format> formats;         // Of its inputs; NCHW past the end.
  Format shapeOrder = Format::NHWC;    // In which Shape lists the axes of an NC4HW4 tensor.
  bool givesCodes = false;             // It runs in int8.
  const void* foreignTable = nullptr;  // In the source file, where the schema lacks its table.

  template <class Table>
  static Operator of(OpType type, Table table) {
    Operator op{type};
    op.parameters.Set(std::move(table));
    return op;
  }
  // Its table, or the defaults if it has none of this kind.
  template <class Table>
  const Table& get() const {
    static const Table kDefaults;
    const bool isThere =
        parameters.type == schema::OpParameterUnionTraits<Table>::enum_value && parameters.value;
    return isThere ? *static_cast<const Table*>(parameters.value) : kDefaults;
  }
  bool isOneOf(std::initializer_list<OpType> types) const {
    return std::ranges::count(types, type) > 0;
  }
  bool isConvolution() const {
    using enum OpType;
    return isOneOf({Convolution, ConvolutionDepthwise, ConvInt8, DepthwiseConvInt8}) ||
           isDeconvolution();
  }
  bool isDeconvolution() const {
    return isOneOf({OpType::Deconvolution, OpType::DeconvolutionDepthwise});
  }
  const schema::Convolution2DCommonT& common() const;
  int64_t groups() const;

  Format format(size_t input = 0) const {
    return input < formats.size() ? formats[input] : Format::NCHW;
  }
  Format outputFormat(const Operands& operands) const;

  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

OpTraits traitsOf(const Operator& op);

// The type that MNN computes such numbers in: it has no other integers than these, and no bool.
ElementType storedElementOf(ElementType element);
ElementType elementOf(schema::DataType type);  // Unknown for strings and the like.
schema::DataType dataTypeOf(ElementType stored);

// Between float and int8. A file does not list these: the runtime adds them where a tensor's
// producer and its reader differ. It also widens float16 weights.
struct Conversion {
  bool toCodes = true;

  OpDescription describe(const Operands&) const {
    return {.category = OpCategory::Conversion, .inputNames = {"input"}};
  }
  Result<Types> infer(const Operands& operands, int outputCount) const;
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

OpTraits traitsOf(const Conversion& op);

}  // namespace lowerdeck::mnn
