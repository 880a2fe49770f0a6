#include <algorithm>
#include "core/rules/expand/expansion.h"

namespace lowerdeck::expansion {

// The fused operators that ONNX Runtime's optimizers write.
namespace {

Expr biased(const Call& call, const Expr& x, size_t bias) {
  return call.has(bias) ? x + call[bias] : x;
}

Exprs gelu(const Call& call) {
  return {biased(call, call[0], 1)
              .apply("Gelu", {},
                     {{"approximate", std::string(call.op.type == "FastGelu" ? "tanh" : "none")}})};
}

Exprs quickGelu(const Call& call) {
  return {call[0] * (call[0] * call.op.getFloat("alpha", 1.702F)).apply("Sigmoid")};
}

Expr layerNormalized(const Call& call, const Expr& x, size_t gamma) {
  Exprs parameters{call[gamma]};
  if (call.has(gamma + 1)) parameters.push_back(call[gamma + 1]);
  return x.apply("LayerNormalization", parameters,
                 {{"epsilon", call.op.getFloat("epsilon", 1e-12F)}});
}

Expr rmsNormalized(const Expr& x, const Expr& gamma, const Ints& axes, float epsilon) {
  const Expr wide = x.to(ElementType::Float32);
  return (wide * ((wide * wide).reduce("ReduceMean", axes, true) + epsilon)
                     .apply("Sqrt")
                     .apply("Reciprocal"))
             .to(gamma.element()) *
         gamma;
}

Exprs simplifiedLayerNorm(const Call& call) {
  const Ints axes = identityPermutation(call[0].rank());
  return {rmsNormalized(call[0], call[1], {axes.begin() + call.axis(-1), axes.end()},
                        call.op.getFloat("epsilon", 1e-5F))};
}

// Its fourth output is the sum.
Exprs skipLayerNorm(const Call& call) {
  const bool isSimplified = call.op.type == "SkipSimplifiedLayerNormalization";
  const Expr sum = biased(call, call[0], isSimplified ? 3 : 4) + call[1];
  return {isSimplified ? rmsNormalized(sum, call[2], {-1}, call.op.getFloat("epsilon", 1e-12F))
                       : layerNormalized(call, sum, 2),
          0, 0, sum};
}

Exprs embedLayerNorm(const Call& call) {
  Expr sum =
      call[2].gather(call[0]) + call[3].gather(call.has(8) ? call[8] : call[0].size(1).range());
  if (call.has(1)) sum = sum + call[4].gather(call[1]);
  const Expr lengths = call.has(7) ? call[7].reduce("ReduceSum", {1}) : call[0].at(1, 0) * 0;
  return {layerNormalized(call, sum, 5), lengths, sum};
}

Exprs fusedMatMul(const Call& call) {
  if (call.op.getInt("transBatchA", 0) != 0 || call.op.getInt("transBatchB", 0) != 0)
    Call::decline("It transposes a batch.");
  const auto factor = [&](size_t input, const char* attribute) {
    Permutation order = identityPermutation(call[input].rank());
    if (call.op.getInt(attribute, 0) != 0 && order.size() > 1)
      std::swap(order.end()[-1], order.end()[-2]);
    return call[input].transpose(order);
  };
  const Expr product = factor(0, "transA").apply("MatMul", {factor(1, "transB")});
  const float alpha = call.op.getFloat("alpha", 1);
  return {alpha == 1 ? product : product * alpha};
}

// A Conv or a Gemm with an activation. A Conv may add a further input before that.
Exprs fusedLayer(const Call& call) {
  OnnxOp layer{call.op.type.substr(std::string_view("Fused").size()), call.op.attributes};
  std::erase_if(layer.attributes, [](const Attribute& attribute) {
    return attribute.name.starts_with("activation");
  });
  Exprs operands{call[1]};
  if (call.has(2)) operands.push_back(call[2]);
  const Expr sum = biased(call, call[0].apply(layer.type, operands, layer.attributes), 3);

  const std::string type = call.op.getString("activation", "Identity");
  const auto* listed = call.op.find<std::vector<float>>("activation_params");
  std::vector<float> numbers = listed ? *listed : std::vector<float>();
  for (const char* name : {"activation_alpha", "activation_beta"}) {
    if (const auto* number = call.op.find<float>(name)) numbers.push_back(*number);
  }
  if (type == "Clip" && numbers.size() == 2) return {sum.apply(type, {numbers[0], numbers[1]})};
  std::vector<Attribute> attributes;
  for (size_t i = 0; i < std::min<size_t>(numbers.size(), 2); ++i)
    attributes.push_back({i == 0 ? "alpha" : "beta", numbers[i]});
  if (!isElementwise(OnnxOp{type})) Call::decline("Its activation '{}' is not known.", type);
  return {sum.apply(type, {}, attributes)};
}

}  // namespace

Expansions runtimeExpansions() {
  const std::string prefix = "onnx.com.microsoft.";
  return {{prefix + "Gelu", {gelu}},
          {prefix + "BiasGelu", {gelu}},
          {prefix + "FastGelu", {gelu}},
          {prefix + "QuickGelu", {quickGelu, "alpha"}},
          {"onnx.SimplifiedLayerNormalization", {simplifiedLayerNorm, "axis epsilon stash_type"}},
          {prefix + "SkipLayerNormalization", {skipLayerNorm, "epsilon"}},
          {prefix + "SkipSimplifiedLayerNormalization", {skipLayerNorm, "epsilon"}},
          {prefix + "EmbedLayerNormalization", {embedLayerNorm, "epsilon mask_index_type"}},
          {prefix + "FusedMatMul", {fusedMatMul, "alpha transA transB transBatchA transBatchB"}},
          {prefix + "FusedConv",
           {fusedLayer,
            "activation activation_params auto_pad dilations group kernel_shape pads strides"}},
          {prefix + "FusedGemm",
           {fusedLayer, "activation activation_alpha activation_beta alpha beta transA transB"}}};
}

}  // namespace lowerdeck::expansion
