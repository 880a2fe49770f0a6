#include "core/tflite/file/tensor_reader.h"

#include <algorithm>

#include "core/tensor/quantize.h"
#include "core/tflite/file/sparse_tensor.h"
#include "core/tflite/file/tensor_types.h"

namespace lowerdeck {
namespace {

Result<QuantParams> blockScalesOf(const schema::BlockwiseQuantization& blocks,
                                  const TensorType& type, const SiblingTensor& sibling) {
  const int64_t size = blocks.block_size();
  if (type.rank() != 2 || size < 1 || type.shape[1] % size != 0 || blocks.zero_points() >= 0)
    return fail("its blocks do not cut the rows of a matrix evenly, or have zero points.");
  const Constant scales = TRY(sibling(blocks.scales()));
  const int64_t count = elementCount(type.shape) / size;
  if (!scales || !isFloat(scales.element()) || scales.size() != count)
    return fail("it lacks the scales of its {} blocks.", count);
  QuantParams quant{scales.load().toFloats(), Ints(count), 0, {1, size}};
  // A block of zeros may have the scale 0.
  std::ranges::replace(quant.scales, 0.0F, std::numeric_limits<float>::min());
  return quant;
}

Result<std::optional<QuantParams>> quantParamsOf(const schema::Tensor& tensor,
                                                 const TensorType& type,
                                                 const SiblingTensor& sibling) {
  const schema::QuantizationParameters* record = tensor.quantization();
  if (!record || !isInteger(type.element)) return std::nullopt;
  if (const schema::BlockwiseQuantization* blocks = record->details_as_BlockwiseQuantization())
    return std::optional(TRY(blockScalesOf(*blocks, type, sibling)));
  if (record->details_type() != schema::QuantizationDetails::NONE)
    return fail("custom quantization is not supported.");
  QuantParams quant{elementsOf<float>(record->scale()), elementsOf<int64_t>(record->zero_point()),
                    record->quantized_dimension()};
  // Some converters write a scale of 0 on plain integers.
  if (quant.scales.empty() || quant.scales == std::vector<float>{0}) return std::nullopt;
  if (quant.zeroPoints.size() <= 1) {
    quant.zeroPoints.assign(quant.scales.size(),
                            quant.zeroPoints.empty() ? 0 : int64_t{quant.zeroPoints[0]});
  }
  // Early ones gave a depthwise bias the axis of its weights.
  if (type.rank() == 1 || !quant.perChannel()) quant.axis = 0;
  return quant;
}

Result<Constant> constantIn(const SharedBytes& data, const TensorType& type) {
  const int64_t count = elementCount(type.shape);
  const bool packed = type.element == ElementType::Int4;
  const int64_t expected = packed ? (count + 1) / 2 : count * sizeOf(type.element);
  if (std::ssize(data.bytes) < expected) {
    return fail("it has {} bytes of data; {} needs {}.", data.bytes.size(), typeText(type),
                expected);
  }
  if (!packed) return Constant(Tensor(type.element, type.shape, data.slice(0, expected)));
  return Constant::derived(type.element, type.shape,
                           [data, shape = type.shape] { return unpackInt4(data.bytes, shape); });
}

Result<Constant> sparseConstantIn(const SharedBytes& data, const TensorType& type,
                                  const schema::SparsityParameters& sparsity) {
  const int64_t bits = type.element == ElementType::Int4 ? 4 : 8 * sizeOf(type.element);
  if (bits == 0) return fail("sparse {} tensors are not supported.", nameOf(type.element));
  const Constant values =
      TRY(constantIn(data, {type.element, {std::ssize(data.bytes) * 8 / bits}}));
  return Constant(TRY(densified(sparsity, values.load(), type.shape)));
}

// What a runtime resets a variable to.
Tensor resetState(const TensorType& type) {
  if (!type.quant || type.element != ElementType::Int8) return {type.element, type.shape};
  return quantize(Tensor(ElementType::Float32, type.shape), type.element, *type.quant);
}

}  // namespace

Result<SharedBytes> bufferBytes(uint32_t index, const schema::Model& model,
                                const SharedBytes& file) {
  if (index == 0) return SharedBytes{};
  const uint32_t count = model.buffers() ? model.buffers()->size() : 0;
  if (index >= count) return fail("it names buffer {}, but there are {}.", index, count);
  const schema::Buffer& buffer = *model.buffers()->Get(index);
  if (buffer.offset() > 1) {
    if (buffer.offset() > file.bytes.size() ||
        buffer.size() > file.bytes.size() - buffer.offset()) {
      return fail("its data lies past the end of the file. Is the file cut short?");
    }
    return file.slice(buffer.offset(), buffer.size());
  }
  if (!buffer.data()) return SharedBytes{};
  return SharedBytes{file.owner,
                     std::as_bytes(std::span(buffer.data()->data(), buffer.data()->size()))};
}

Result<Value> readTfliteTensor(const schema::Tensor& tensor, const schema::Model& model,
                               const SharedBytes& file, const SiblingTensor& sibling) {
  if (tensor.external_buffer() != 0) return fail("data in other files is not supported.");

  Value value{.type = {elementTypeOf(tensor.type()), elementsOf<int64_t>(tensor.shape())}};
  const int64_t count = TRY(checkedElementCount(value.type.shape));
  value.type.quant = TRY(quantParamsOf(tensor, value.type, sibling));
  TRY(checkQuantParams(value.type));

  const SharedBytes data = TRY(bufferBytes(tensor.buffer(), model, file));
  if (tensor.sparsity()) {
    value.constant = TRY(sparseConstantIn(data, value.type, *tensor.sparsity()));
  } else if (!data.bytes.empty()) {
    value.constant = TRY(constantIn(data, value.type));
  } else if (tensor.is_variable() || count == 0) {
    // A variable is shown in the state that it starts in.
    value.constant = Constant::derived(value.type.element, value.type.shape,
                                       [type = value.type] { return resetState(type); });
  }
  return value;
}

}  // namespace lowerdeck
