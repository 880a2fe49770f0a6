// The meaning of the operators that slide a window or have weights.

#include "core/graph/limits.h"
#include "core/mnn/ops/spelling.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/filters.h"
#include "core/ops/nn/layer_norm.h"
#include "core/ops/nn/scale.h"
#include "core/tensor/movement.h"

namespace lowerdeck::mnn {
namespace {

using schema::PadMode;

// `pads` is top, left, bottom and right, and overrides the other two.
Window windowOf(Ints kernel, Ints strides, Ints dilations, const std::vector<int32_t>& pads,
                int64_t padY, int64_t padX, PadMode mode) {
  Window window{
      std::move(kernel), std::move(strides), std::move(dilations), {padY, padX}, {padY, padX}};
  if (pads.size() >= 2) window.padsBefore = window.padsAfter = {pads[0], pads[1]};
  if (pads.size() >= 4) window.padsAfter = {pads[2], pads[3]};
  if (mode != PadMode::CAFFE) window.padsBefore = window.padsAfter = {0, 0};
  for (const Ints& sizes : {window.kernel, window.strides, window.dilations}) {
    if (std::ranges::min(sizes) < 1 || std::ranges::max(sizes) > kMaxWindow)
      Spelling::refuse("Its kernel, strides or dilations are {}.", shapeText(sizes));
  }
  return window;
}

Window windowOf(const schema::Convolution2DCommonT& c) {
  return windowOf({c.kernelY, c.kernelX}, {c.strideY, c.strideX}, {c.dilateY, c.dilateX}, c.pads,
                  c.padY, c.padX, c.padMode);
}

std::vector<Attribute> attributesOf(const Window& window, bool padsToSame) {
  return {{"kernel_shape", window.kernel},
          {"strides", window.strides},
          padsToSame ? Attribute{"auto_pad", std::string("SAME_UPPER")}
                     : Attribute{"pads", window.onnxPads()}};
}

// The runtime takes a missing height or width as 1.
template <class Layer>
ValueId onImage(const Spelling& s, const Layer& layer) {
  if (s.op.format() == Format::NHWC) Spelling::refuse("Its input is tagged NHWC, and not packed.");
  if (!s.type().ranked) {
    const ValueId result =
        layer(s.add("Reshape", {s.input(), s.builder.int64s({0, 0, 0, kFreeDim})}));
    const ValueId rank = s.add("Shape", {s.add("Shape", {s.input()})});
    return s.add("Reshape",
                 {result, s.add("Slice", {s.add("Shape", {result}), s.builder.int64s({0}), rank})});
  }
  if (s.rank() >= 4) return layer(s.input());
  const ValueId axes = s.builder.int64s(s.rank() == 3 ? Ints{3} : Ints{2, 3}, "axes");
  return s.add("Squeeze", {layer(s.add("Unsqueeze", {s.input(), axes})), axes});
}

ValueIds layerOperands(const Spelling& s, ValueId image, ValueId weights) {
  const bool hasBias = s.has(s.op.common().hasOutputShape ? 3 : 2);
  return hasBias ? ValueIds{image, weights, s.input(2)} : ValueIds{image, weights};
}

ValueId spellConvolution(const Spelling& s) {
  return onImage(s, [&](ValueId image) {
    Window window = windowOf(s.op.common());
    const TensorType data = s.builder.type(image);
    const ValueIds operands = layerOperands(s, image, s.input(1));
    const bool same = s.op.common().padMode == PadMode::SAME;
    if (data.rank() == 4 && (!same || (data.shape[2] > 0 && data.shape[3] > 0)) &&
        s.type(1).hasStaticShape()) {
      if (same) window = window.withSamePadding({data.shape[2], data.shape[3]});
      return s.builder.add(nn::Conv{window, s.op.groups(), activationOf(s.op)}, operands);
    }
    std::vector<Attribute> attributes = attributesOf(window, same);
    attributes.insert(attributes.end(),
                      {{"dilations", window.dilations}, {"group", s.op.groups()}});
    return spellActivation(s.builder, s.add("Conv", operands, attributes), activationOf(s.op));
  });
}

ValueId spellDeconvolution(const Spelling& s) {
  const schema::Convolution2DCommonT& common = s.op.common();
  Window window = windowOf(common);
  for (size_t axis = 0; axis < 2; ++axis) {
    int64_t cropped = window.reach(static_cast<int64_t>(axis)) - window.strides[axis];
    if (common.hasOutputShape) {
      const Ints wanted = s.ints(s.inputs.size() - 1);
      if (wanted.size() != 4 || s.rank() != 4)
        Spelling::refuse("Its output shape needs four sizes.");
      cropped += s.fixedShape()[2 + axis] * window.strides[axis] - wanted[1 + axis];
    }
    if (common.padMode == PadMode::SAME)
      window.padsBefore[axis] = std::max<int64_t>(cropped, 0) / 2;
    if (common.padMode == PadMode::SAME || common.hasOutputShape) {
      window.padsAfter[axis] = cropped - window.padsBefore[axis];
    } else if (axis < common.outPads.size()) {
      window.padsAfter[axis] -= common.outPads[axis];
    }
  }
  const int64_t groups = s.op.groups();
  if (s.fixedShape(1).size() != 4 || s.fixedShape(1)[0] % groups != 0)
    Spelling::refuse("Its weights, {}, do not fit {} groups.", shapeText(s.fixedShape(1)), groups);
  const ValueId weights = swapFilterAxes(s.builder, s.input(1), groups);
  return onImage(s, [&](ValueId image) {
    return s.builder.add(nn::ConvTranspose{window, groups, activationOf(s.op)},
                         layerOperands(s, image, weights));
  });
}

ValueId spellPool(const Spelling& s) {
  const auto& pool = s.op.get<schema::PoolT>();
  const std::string type = pool.type == schema::PoolType::MAXPOOL ? "MaxPool" : "AveragePool";
  return onImage(s, [&](ValueId image) {
    if (pool.isGlobal) return s.add("Global" + type, {image});
    Window window = windowOf({pool.kernelY, pool.kernelX}, {pool.strideY, pool.strideX}, {1, 1},
                             pool.pads, pool.padY, pool.padX, pool.padType);
    const Shape data = s.builder.shape(image);
    for (size_t axis = 0; axis < 2 && data.size() == 4; ++axis) {
      if (data[2 + axis] < 1) continue;
      window.kernel[axis] = std::min(
          window.kernel[axis], data[2 + axis] + window.padsBefore[axis] + window.padsAfter[axis]);
    }
    const bool isExplicit = pool.padType == PadMode::CAFFE;
    std::vector<Attribute> attributes = attributesOf(window, pool.padType == PadMode::SAME);
    attributes.push_back({"ceil_mode", int64_t{isExplicit && pool.ceilModel}});
    const bool countsPads = pool.countType == schema::CountType::DEFAULT
                                ? isExplicit && pool.pads.empty()
                                : pool.countType == schema::CountType::INCLUDE_PADDING;
    if (type == "AveragePool") attributes.push_back({"count_include_pad", int64_t{countsPads}});
    return s.add(type, {image}, attributes);
  });
}

ValueId spellPool3D(const Spelling& s) {
  const auto& pool = s.op.get<schema::Pool3DT>();
  const std::string type = pool.type == schema::PoolType::MAXPOOL ? "MaxPool" : "AveragePool";
  if (pool.isGlobal) return s.add("Global" + type, {s.input()});
  Window window{{pool.kernels.begin(), pool.kernels.end()},
                {pool.strides.begin(), pool.strides.end()}};
  window.padsBefore.assign(pool.pads.begin(), pool.pads.end());
  window.padsBefore.resize(window.kernel.size());
  window.padsAfter = window.padsBefore;
  return s.add(type, {s.input()}, attributesOf(window, pool.padType == PadMode::SAME));
}

// A list with a number for each channel, or one for all, shaped to broadcast against the data.
ValueId alongChannels(const Spelling& s, size_t index) {
  Shape shape(std::max<int64_t>(s.rank() - 1, 1), 1);
  shape[0] = elementCount(s.fixedShape(index));
  return addReshape(s.builder, s.input(index), shape);
}

ValueId spellScale(const Spelling& s) {
  if (s.fixedShape(1).size() != 1 || s.fixedShape(1) != s.fixedShape(2))
    Spelling::refuse("It needs a factor and a bias for each channel.");
  return s.builder.add(nn::Scale{1, "Scale"}, {s.input(), s.input(1), s.input(2)});
}

ValueId spellLayerNorm(const Spelling& s) {
  const auto& norm = s.op.get<schema::LayerNormT>();
  if (norm.group > 1) {
    if (s.has(1) || s.rank() == 0) Spelling::refuse("It has both groups and a gamma.");
    const ValueId groups =
        addReshape(s.builder, s.input(), {s.fixedShape()[0], norm.group, kFreeDim});
    return addReshape(s.builder, s.builder.add(nn::LayerNorm{{2}, norm.epsilon}, {groups}),
                      s.fixedShape());
  }
  Ints axes;
  for (const int64_t axis : norm.axis)
    axes.push_back(Spelling::must(normalizeAxis(axis, s.rank())));
  if (axes.empty()) Spelling::refuse("It names no axis.");
  std::ranges::sort(axes);
  ValueIds operands{s.input()};
  for (size_t index = 1; s.has(index); ++index) {
    Shape shape(s.rank() - axes[0], 1);
    for (const int64_t axis : axes)
      shape[axis - axes[0]] =
          axes.size() == 1 ? elementCount(s.fixedShape(index)) : s.type().shape[axis];
    if (!isStatic(shape) || elementCount(shape) != elementCount(s.fixedShape(index)))
      Spelling::refuse("Its gamma and beta do not fit its axes.");
    operands.push_back(addReshape(s.builder, s.input(index), shape));
  }
  if (!norm.useRMSNorm) return s.builder.add(nn::LayerNorm{axes, norm.epsilon}, operands);
  const ValueId power =
      s.add("ReduceMean", {s.add("Mul", {s.input(), s.input()}), s.builder.int64s(axes, "axes")});
  ValueId result =
      s.add("Div", {s.input(), s.add("Sqrt", {s.add("Add", {power, s.number(norm.epsilon)})})});
  for (size_t index = 1; index < operands.size(); ++index)
    result = s.add(index == 1 ? "Mul" : "Add", {result, operands[index]});
  return result;
}

ValueId spellMatMul(const Spelling& s) {
  const auto factor = [&](size_t index, bool isTransposed) {
    if (!isTransposed || s.rank(index) < 2) return s.input(index);
    Permutation order = identityPermutation(s.rank(index));
    std::swap(order.back(), order.end()[-2]);
    return addTranspose(s.builder, s.input(index), order);
  };
  const auto& product = s.op.get<schema::MatMulT>();
  const ValueId sum =
      s.add("MatMul", {factor(0, product.transposeA), factor(1, product.transposeB)});
  return s.has(2) ? s.add("Add", {sum, s.input(2)}) : sum;
}

// Its inputs are ONNX's, except that the two halves of the bias are summed, and lengths are left
// out.
ValueIds spellLstm(const Spelling& s) {
  const ValueId zeros = s.add("Mul", {s.input(3), s.number(0)});
  ValueIds operands{s.input(), s.input(1), s.input(2),
                    s.add("Concat", {s.input(3), zeros}, {{"axis", -1}})};
  if (s.has(5)) operands.insert(operands.end(), {ValueId::None, s.input(4), s.input(5)});
  const bool goesBothWays = s.rank(1) == 3 && s.type(1).shape[0] == 2;
  return s.builder.addMany(
      OnnxOp{"LSTM",
             {{"hidden_size", int64_t{s.op.get<schema::LSTMT>().outputCount}},
              {"direction", std::string(goesBothWays ? "bidirectional" : "forward")}}},
      operands, std::min(s.outputCount, 3));
}

ValueId spellInterp(const Spelling& s) {
  using schema::Grid;
  const auto& interp = s.op.get<schema::InterpT>();
  constexpr std::array kModes{"nearest", "linear", "cubic", "nearest"};
  constexpr std::array kGrids{"",           "align_corners", "half_pixel", "pytorch_half_pixel",
                              "asymmetric", "half_pixel"};
  if (interp.resizeType < 1 || interp.resizeType > 4 || interp.ctm < Grid::NotSet ||
      interp.ctm > Grid::MAX)
    Spelling::refuse("Its kind of interpolation is not known.");
  if (s.op.format() == Format::NHWC ||
      (interp.ctm == Grid::TensorflowHalfPixels && interp.resizeType != 1))
    Spelling::refuse(
        "It is known only on packed channels, and with TensorFlow's half pixels only as nearest.");
  Grid grid = interp.ctm;
  if (grid == Grid::NotSet) {
    grid = interp.alignCorners ? Grid::AlignCorners : Grid::Asymmetric;
    if (interp.halfPixelCenters && interp.resizeType != 1) grid = Grid::HalfPixels;
  }
  std::string nearest = interp.resizeType == 4 ? "round_prefer_floor" : "floor";
  if (grid == Grid::TensorflowHalfPixels) nearest = "round_prefer_ceil";

  ValueId target = s.builder.int64s({interp.outputHeight, interp.outputWidth}, "sizes");
  if (s.has(1)) {
    const ValueId all = isFloat(s.type(1).element) ? s.input(1) : s.list(1);
    target = s.add("Slice", {all, s.builder.int64s({-2}), s.builder.int64s({4})});
  } else if (interp.outputHeight == 0 || interp.outputWidth == 0) {
    target =
        s.builder.constant(Tensor::list<float>({interp.heightScale, interp.widthScale}), "scales");
  }
  const bool scales = isFloat(s.builder.type(target).element);
  return s.add(
      "Resize",
      {s.input(), ValueId::None, scales ? target : ValueId::None, scales ? ValueId::None : target},
      {{"axes", Ints{2, 3}},
       {"mode", std::string(kModes[interp.resizeType - 1])},
       {"nearest_mode", nearest},
       {"cubic_coeff_a", interp.cubicCoeffA},
       {"coordinate_transformation_mode", std::string(kGrids[static_cast<size_t>(grid)])}});
}

// The early form of int8 has a scale for each channel, so here its codes count as the real numbers.
ValueId spellRescaling(const Spelling& s) { return s.add("Mul", {s.input(), alongChannels(s, 1)}); }

ValueId spellEltwiseInt8(const Spelling& s) {
  const ValueId sum = s.add("Add", {s.add("Mul", {s.input(0), alongChannels(s, 2)}),
                                    s.add("Mul", {s.input(1), alongChannels(s, 3)})});
  return s.add("Mul", {sum, alongChannels(s, 4)});
}

}  // namespace

// In int8, the runtime leaves the upper bound of relu6 to the range of the codes.
Activation activationOf(const Operator& convolution) {
  const schema::Convolution2DCommonT& common = convolution.common();
  if (common.relu6 && !convolution.givesCodes) return Activation::Relu6;
  return common.relu || common.relu6 ? Activation::Relu : Activation::None;
}

Meanings layerMeanings() {
  using enum OpType;
  using Is = OpCategory;
  return {{Convolution, {Is::Convolution, spellConvolution}},
          {ConvolutionDepthwise, {Is::Convolution, spellConvolution}},
          {ConvInt8, {Is::Convolution, spellConvolution}},
          {DepthwiseConvInt8, {Is::Convolution, spellConvolution}},
          {Deconvolution, {Is::Convolution, spellDeconvolution}},
          {DeconvolutionDepthwise, {Is::Convolution, spellDeconvolution}},
          {Pooling, {Is::Pool, spellPool}},
          {Pooling3D, {Is::Pool, spellPool3D}},
          {Scale, {Is::Normalization, spellScale}},
          {PReLU,
           {Is::Activation,
            +[](const Spelling& s) { return s.add("PRelu", {s.input(), alongChannels(s, 1)}); }}},
          {LayerNorm, {Is::Normalization, spellLayerNorm}},
          {MatMul, {Is::Dense, spellMatMul}},
          {LSTM, {Is::Dense, spellLstm}},
          {Interp, {Is::Movement, spellInterp}},
          {FloatToInt8, {Is::Conversion, spellRescaling}},
          {Int8ToFloat, {Is::Conversion, spellRescaling}},
          {EltwiseInt8, {Is::Arithmetic, spellEltwiseInt8}}};
}

}  // namespace lowerdeck::mnn
