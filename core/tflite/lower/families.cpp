#include "core/tflite/lower/families.h"

#include <set>

namespace lowerdeck::lowering {

const std::vector<Family>& families() {
  static const std::vector<Family> all{
      convolutionFamily(), transposedConvolutionFamily(),
      poolFamily(),        productFamily(),
      einsumFamily(),      normalizationFamily(),
      activationFamily(),  arithmeticFamily(),
      functionFamily(),    logicFamily(),
      reductionFamily(),   rankingFamily(),
      resizeFamily(),      movementFamily(),
      paddingFamily(),     indexingFamily(),
      scatterFamily(),     sizeFamily(),
      controlFamily(),
  };
  return all;
}

const std::vector<Route>& earlierRoutes() {
  static const std::vector<Route> all = [] {
    std::vector<Route> routes{
        {"onnx.AveragePool",
         {},
         "`nn.Pool`",
         "Not dilations, `ceil_mode` and `count_include_pad` together."},
        {"onnx.BatchNormalization",
         {},
         "Part of the layer next to it, or `nn.Scale`",
         "Not in training mode."},
        {"onnx.CastLike", {}, "`Cast`, or nothing"},
        {"onnx.Constant", {}, "A constant"},
        {"onnx.Conv", {}, "`nn.Conv`"},
        {"onnx.ConvTranspose", {}, "`nn.ConvTranspose`"},
        {"onnx.DepthToSpace", {}, "`nn.DepthToSpace`, or `Reshape` and `Transpose`"},
        {"onnx.DequantizeLinear",
         {},
         "The scale of a tensor, or DEQUANTIZE",
         "Constant scale and zero point."},
        {"onnx.GlobalAveragePool", {}, "`ReduceMean`"},
        {"onnx.GlobalMaxPool", {}, "`ReduceMax`"},
        {"onnx.GroupNormalization", {}, "`nn.LayerNorm` between reshapes"},
        {"onnx.InstanceNormalization", {}, "`nn.LayerNorm` and `nn.Scale`"},
        {"onnx.LayerNormalization", {}, "`nn.LayerNorm`, or its formula"},
        {"onnx.LpNormalization", {}, "Its formula"},
        {"onnx.MaxPool", {}, "`nn.Pool`", "No indices output."},
        {"onnx.MeanVarianceNormalization", {}, "Its formula"},
        {"onnx.QLinearConv",
         {},
         "`nn.Conv` with the given scales",
         "Constant scales and zero points."},
        {"onnx.QLinearMatMul",
         {},
         "`nn.Dense` or `MatMul` with the given scales",
         "Constant scales and zero points."},
        {"onnx.QuantizeLinear",
         {},
         "The scale of a tensor, or QUANTIZE",
         "Constant scale and zero point."},
        {"onnx.RMSNormalization", {}, "Its formula"},
        {"onnx.SpaceToDepth", {}, "`nn.SpaceToDepth`, or `Reshape` and `Transpose`"},
        {"onnx.Upsample", {}, "`Resize`", "Constant scales."},
        {"onnx.GRU",
         {},
         "One set of layers for each time step, or a `Loop` for a free or great length",
         "Constant weights."},
        {"onnx.LSTM",
         {},
         "One set of layers for each time step, or a `Loop` for a free or great length",
         "Constant weights."},
        {"onnx.RNN",
         {},
         "One set of layers for each time step, or a `Loop` for a free or great length",
         "Constant weights."},
        {"onnx.If",
         {},
         "The branch that is taken, or `nn.If`",
         "Both branches give the same ranks."},
        {"onnx.Loop", {}, "Its body, as often as it runs; or WHILE", "WHILE is only for `litert`."},
        {"onnx.Scan", {}, "`Loop`", "Opset 9 or later."},
        {"onnx.Size", {}, "A constant, or a product of sizes"},
        {"onnx.Dropout", {}, "Nothing", "Not in training mode."},
        {"onnx.Flatten", {}, "`Reshape`"},
    };
    for (const std::string type : {"AffineGrid",
                                   "Attention",
                                   "Bernoulli",
                                   "BlackmanWindow",
                                   "CausalConvWithState",
                                   "CenterCropPad",
                                   "Compress",
                                   "ConvInteger",
                                   "DFT",
                                   "DynamicQuantizeLinear",
                                   "EyeLike",
                                   "GlobalLpPool",
                                   "GridSample",

                                   "HannWindow",
                                   "Hardmax",
                                   "LinearAttention",
                                   "LpPool",
                                   "MatMulInteger",
                                   "NegativeLogLikelihoodLoss",
                                   "OneHot",
                                   "OptionalGetElement",
                                   "OptionalHasElement",
                                   "RandomNormal",
                                   "RandomUniform",
                                   "ReverseSequence",
                                   "RoiAlign",
                                   "RotaryEmbedding",
                                   "STFT",
                                   "ScatterElements",
                                   "SimplifiedLayerNormalization",
                                   "SoftmaxCrossEntropyLoss",
                                   "TensorScatter"})
      routes.push_back({"onnx." + type, {}, "Simpler operators, in the Expand pass"});
    for (const std::string type :
         {"ConcatFromSequence", "SequenceAt", "SequenceConstruct", "SequenceEmpty", "SequenceErase",
          "SequenceInsert", "SequenceLength", "SplitToSequence"})
      routes.push_back(
          {"onnx." + type, {}, "The tensors of the sequence", "Constant positions and counts."});
    return routes;
  }();
  return all;
}

bool hasRoute(const Op& op) {
  static const auto known = [] {
    std::set<std::string> names;
    for (const Route& route : earlierRoutes()) names.insert(route.op);
    for (const Family& family : families()) {
      for (const Route& route : family.routes) names.insert(route.op);
    }
    return names;
  }();
  const auto* onnx = op.as<OnnxOp>();
  return known.contains(op.name()) && (!onnx || onnx->domain.empty());
}

}  // namespace lowerdeck::lowering
