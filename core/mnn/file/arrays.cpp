#include "core/mnn/file/arrays.h"

#include <cstring>

#include <cmath>
#include <numeric>
#include "core/base/data_file.h"
#include "core/graph/limits.h"
#include "core/mnn/file/packed_weights.h"
#include "core/tensor/quantize.h"

namespace lowerdeck::mnn {
namespace {

template <class T>
Value arrayOf(std::string role, std::vector<T>& numbers) {
  const Tensor tensor = Tensor::list(std::exchange(numbers, {}));
  return {.name = std::move(role), .type = {tensor.element(), tensor.shape()}, .constant = tensor};
}

template <class T>
std::vector<T> numbersOf(const Tensor& tensor) {
  const std::span<const T> numbers = tensor.data<T>();
  return {numbers.begin(), numbers.end()};
}

std::vector<float> realsOf(const Value* value) {
  return realValues(value->constant.load(), value->type).toFloats();
}

Shape filterShapeOf(const Operator& op) {
  const schema::Convolution2DCommonT& common = op.common();
  if (op.isDeconvolution())
    return {kFreeDim, common.outputCount / op.groups(), common.kernelY, common.kernelX};
  return {std::max(common.outputCount, 0), kFreeDim, common.kernelY, common.kernelX};
}

// (sum + bias) * scale is a layer between codes of scale 1 whose weights have that scale.
Result<std::vector<Value>> takeEarlyLayer(schema::QuantizedFloatParamT& early,
                                          const Shape& pattern) {
  const Shape shape = TRY(weightShapeFor(std::ssize(early.weight), pattern));
  std::vector arrays{arrayOf("weight", early.weight), arrayOf("bias", early.bias)};
  arrays[0].constant = arrays[0].constant.reshaped(arrays[0].type.shape = shape);
  std::ranges::replace(early.scale, 0.0F, std::numeric_limits<float>::min());
  for (Value& array : arrays) {
    array.type.quant = {early.scale, Ints(early.scale.size())};
    TRY(checkQuantParams(array.type));
  }
  early.scale = {};
  return arrays;
}

Result<std::vector<Value>> takeLayer(Operator& op, size_t dataInputs) {
  schema::Convolution2DT& conv = *op.parameters.AsConvolution2D();
  const Shape pattern = filterShapeOf(op);
  if (op.isOneOf({OpType::ConvInt8, OpType::DepthwiseConvInt8}) && conv.symmetricQuan &&
      !conv.quanParameter)
    return takeEarlyLayer(*conv.symmetricQuan, pattern);
  if (op.isOneOf({OpType::ConvInt8, OpType::DepthwiseConvInt8}))
    return fail(
        "it is an int8 layer of the early form with weights of the current one, which is not "
        "known.");
  conv.symmetricQuan.reset();
  if (dataInputs > (op.common().hasOutputShape ? 2 : 1)) return std::vector<Value>();
  Value weights;
  if (conv.quanParameter && conv.weight.empty()) {
    weights = TRY(unpackWeights(*conv.quanParameter, pattern));
  } else {
    weights = arrayOf("", conv.weight);
    weights.type.shape = TRY(weightShapeFor(weights.constant.size(), pattern));
    weights.constant = weights.constant.reshaped(weights.type.shape);
  }
  conv.quanParameter.reset();
  weights.name = "weight";
  conv.bias.resize(op.common().outputCount);
  return std::vector{weights, arrayOf("bias", conv.bias)};
}

void putLayer(Operator& op, const Operands& inputs, const TensorType& output) {
  schema::Convolution2DT& conv = *op.parameters.AsConvolution2D();
  const Value& weights = *inputs[1];
  if (op.isOneOf({OpType::ConvInt8, OpType::DepthwiseConvInt8}) && conv.symmetricQuan &&
      weights.type.quant) {
    conv.symmetricQuan->weight = numbersOf<int8_t>(weights.constant.load());
    conv.symmetricQuan->bias = numbersOf<int32_t>(inputs.at(2)->constant.load());
    conv.symmetricQuan->scale = weights.type.quant->scales;
    return;
  }
  // The int8 kernels read only weights of 8 bits.
  Value widened = weights;
  if (output.quant && weights.type.quant) {
    widened.constant = weights.constant.castTo(ElementType::Int8);
    widened.type.quant->codes.reset();
  }
  conv.quanParameter = packWeights(widened);
  if (!conv.quanParameter) conv.weight = realsOf(&weights);
  conv.bias = inputs.size() > 2 ? realsOf(inputs[2]) : std::vector<float>(op.common().outputCount);
  if (!conv.quanParameter || !output.quant || !inputs[0]->type.quant) return;
  const QuantParams& data = *inputs[0]->type.quant;
  // The depthwise kernel truncates the bias to whole steps, and a rounding error must not cost one.
  if (op.type == OpType::ConvolutionDepthwise && inputs.size() > 2 && inputs[2]->type.quant) {
    for (int64_t c = 0; c < std::ssize(conv.bias); ++c)
      conv.bias[c] += std::copysign(inputs[2]->type.quant->scale(c) / 4, conv.bias[c]);
  }
  conv.quanParameter->scaleIn = data.scale();
  conv.quanParameter->scaleOut = output.quant->scale();
  conv.symmetricQuan = std::make_unique<schema::QuantizedFloatParamT>();
  conv.symmetricQuan->zeroPoint = static_cast<int8_t>(data.zeroPoint());
  conv.symmetricQuan->outputZeroPoint = static_cast<int8_t>(output.quant->zeroPoint());
  conv.symmetricQuan->clampMin = static_cast<int8_t>(output.quant->codesIn(output.element).min);
  conv.symmetricQuan->clampMax = static_cast<int8_t>(output.quant->codesIn(output.element).max);
}

// The lists of floats in its table that are inputs in a graph, in their order.
std::vector<std::pair<const char*, std::vector<float>*>> floatArraysOf(Operator& op) {
  schema::OpParameterUnion& table = op.parameters;
  if (auto* scale = table.AsScale())
    return {{"scale", &scale->scaleData}, {"bias", &scale->biasData}};
  if (auto* prelu = table.AsPRelu()) return {{"slope", &prelu->slope}};
  if (auto* norm = table.AsLayerNorm()) return {{"gamma", &norm->gamma}, {"beta", &norm->beta}};
  if (auto* early = table.AsQuantizedFloatParam()) return {{"scale", &early->tensorScale}};
  if (auto* sum = table.AsEltwiseInt8();
      sum && sum->inputQuan0 && sum->inputQuan1 && sum->outputQuan) {
    return {{"scale0", &sum->inputQuan0->tensorScale},
            {"scale1", &sum->inputQuan1->tensorScale},
            {"scale", &sum->outputQuan->tensorScale}};
  }
  return {};
}

}  // namespace

// `external` is an offset, and then the sizes of consecutive pieces.
template <class... Arrays>
Result<void> ExternalData::read(std::vector<int64_t>& external, const std::string& location,
                                Arrays&... arrays) {
  if (external.size() < 2) return {};
  if (model_.empty()) return fail("its weights are in another file.");
  const std::filesystem::path path =
      TRY(dataFileOf(model_, location.empty() ? model_.filename().string() + ".weight" : location));
  if (!files_.contains(path))
    files_[path] = TRY(ByteSource::open(path).context("its external data"));
  const ByteSource& file = files_.at(path);
  const std::vector<int64_t> sizes = std::exchange(external, {});
  auto offset = static_cast<size_t>(sizes[0]);
  size_t next = 1;
  Result<void> done;
  const auto take = [&]<class T>(std::vector<T>& array) -> Result<void> {
    const size_t size = next < sizes.size() ? sizes[next++] : 0;
    if (offset > file.size() || size > file.size() - offset)
      return fail("it needs {} bytes from offset {} of {}, which has only {}.", size, offset,
                  path.string(), file.size());
    const SharedBytes bytes = TRY(file.slice(std::exchange(offset, offset + size), size).read());
    if (size >= sizeof(T)) array.resize(size / sizeof(T));
    if (size >= sizeof(T)) std::memcpy(array.data(), bytes.bytes.data(), array.size() * sizeof(T));
    return {};
  };
  std::ignore = ((done = take(arrays)) && ...);
  return done;
}

Result<void> ExternalData::fill(schema::OpParameterUnion& parameters, const std::string& location) {
  if (auto* scale = parameters.AsScale())
    return read(scale->external, location, scale->scaleData, scale->biasData);
  if (auto* norm = parameters.AsLayerNorm())
    return read(norm->external, location, norm->gamma, norm->beta);
  if (auto* blob = parameters.AsBlob()) {
    if (blob->dataType == schema::DataType::DT_FLOAT)
      return read(blob->external, location, blob->float32s);
    if (blob->dataType == schema::DataType::DT_INT8)
      return read(blob->external, location, blob->int8s);
    return elementOf(blob->dataType) == ElementType::Int32
               ? read(blob->external, location, blob->int32s)
               : read(blob->external, location, blob->uint8s);
  }
  auto* conv = parameters.AsConvolution2D();
  if (!conv) return {};
  if (!conv->quanParameter) return read(conv->external, location, conv->weight, conv->bias);
  schema::IDSTQuanT& packed = *conv->quanParameter;
  if (packed.scaleStorage == 1)
    return read(conv->external, location, packed.buffer, packed.alphaFp16, conv->bias,
                packed.index);
  return read(conv->external, location, packed.buffer, packed.alpha, conv->bias, packed.index);
}

std::vector<std::filesystem::path> ExternalData::files() const {
  std::vector<std::filesystem::path> paths;
  paths.reserve(files_.size());
  for (const auto& [path, file] : files_) paths.push_back(absolute(path));
  return paths;
}

Result<Tensor> tensorOf(const schema::BlobT& blob) {
  const Shape shape(blob.dims.begin(), blob.dims.end());
  TRY(checkRank(std::ssize(shape)));
  const int64_t count = TRY(checkedElementCount(shape));
  const ElementType element =
      blob.dataType == schema::DataType::DT_HALF ? ElementType::Float16 : elementOf(blob.dataType);
  std::span<const std::byte> bytes = std::as_bytes(std::span(blob.uint8s));
  if (element == ElementType::Float32) bytes = std::as_bytes(std::span(blob.float32s));
  if (element == ElementType::Int32) bytes = std::as_bytes(std::span(blob.int32s));
  if (element == ElementType::Int8) bytes = std::as_bytes(std::span(blob.int8s));
  if (element == ElementType::Unknown)
    return fail("it is of type {}, which Lowerdeck cannot read.", static_cast<int>(blob.dataType));
  if (std::ssize(bytes) / sizeOf(element) < count)
    return fail("it is {}, but holds only {} numbers.", shapeText(shape),
                std::ssize(bytes) / sizeOf(element));
  Tensor tensor(element, shape);
  std::ranges::copy(bytes.first(tensor.bytes().size()), tensor.mutableBytes().begin());
  return tensor;
}

schema::BlobT blobOf(const Value& constant, Format format) {
  const Tensor tensor = constant.type.quant ? realValues(constant.constant.load(), constant.type)
                                            : constant.constant.load();
  schema::BlobT blob;
  blob.dims.assign(tensor.shape().begin(), tensor.shape().end());
  blob.dataFormat = format;
  blob.dataType = dataTypeOf(tensor.element());
  if (tensor.element() == ElementType::Int32) {
    blob.int32s = numbersOf<int32_t>(tensor);
  } else if (tensor.element() == ElementType::Int8) {
    blob.int8s = numbersOf<int8_t>(tensor);
  } else if (blob.dataType == schema::DataType::DT_FLOAT) {
    blob.float32s = tensor.toFloats();
  } else {
    for (const std::byte byte : tensor.bytes()) blob.uint8s.push_back(static_cast<uint8_t>(byte));
  }
  return blob;
}

Result<std::vector<Value>> takeArrays(Operator& op, size_t dataInputs) {
  if (traitsOf(op).opaque) return std::vector<Value>();
  if (op.isConvolution()) {
    if (!op.parameters.AsConvolution2D() || dataInputs == 0)
      return fail("it lacks its input or its table.");
    return takeLayer(op, dataInputs);
  }
  if (auto* scale = op.parameters.AsScale()) scale->biasData.resize(scale->scaleData.size());
  if (auto* unary = op.parameters.AsUnaryOp(); unary && unary->tableInt8.size() != 255)
    unary->tableInt8 = {};
  std::vector<Value> arrays;
  for (const auto& [role, numbers] : floatArraysOf(op)) {
    if (numbers->empty()) return std::vector<Value>();  // A gamma counts only with a beta.
    arrays.push_back(arrayOf(role, *numbers));
  }
  return arrays;
}

std::vector<size_t> putArrays(Operator& op, const Operands& inputs, const TensorType& output) {
  std::vector<size_t> listed(inputs.size());
  std::iota(listed.begin(), listed.end(), 0);
  if (traitsOf(op).opaque) return listed;
  if (op.isConvolution()) {
    const size_t end = inputs.size() - (op.common().hasOutputShape ? 1 : 0);
    const Operands layer(inputs.begin(), inputs.begin() + static_cast<int64_t>(end));
    if (end < 2 || !layer[1]->constant || !layer.back()->constant) return listed;
    putLayer(op, layer, output);
    std::erase_if(listed, [&](size_t index) { return index > 0 && index < end; });
    return listed;
  }
  const auto arrays = floatArraysOf(op);
  if (inputs.size() <= arrays.size()) return listed;
  listed.resize(inputs.size() - arrays.size());
  for (size_t i = 0; i < arrays.size(); ++i) *arrays[i].second = realsOf(inputs[listed.size() + i]);
  return listed;
}

}  // namespace lowerdeck::mnn
