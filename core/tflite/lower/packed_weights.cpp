#include "core/tflite/lower/packed_weights.h"

#include "core/base/text.h"
#include "core/graph/patch_builder.h"
#include "core/tensor/blocks.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck::lowering {

bool hasPackedWeights(const Graph& graph, const Node& node) {
  const std::optional<FilterLayout> layout = node.traits().filters;
  const ValueId weights = node.input(FilterLayout::kFilters);
  return layout && graph.constant(weights) && graph.type(weights).quant &&
         !graph.type(node.input(layout->data)).quant && !graph.type(node.output()).quant;
}

// Float layer(codes)  =>  float layer(DEQUANTIZE(codes))
// TFLite's own layers with integer weights would round their input too. Its scales go by channel,
// and its zero points are whole. So blocks and offsets are a MUL and an ADD after the DEQUANTIZE.
Outcome unpackWeights(const Graph& graph, const Node& node) {
  if (!hasPackedWeights(graph, node)) return noMatch();
  const Value& weights = graph.value(node.input(FilterLayout::kFilters));
  const QuantParams& quant = *weights.type.quant;
  PatchBuilder patch(graph, node);
  ValueIds inputs = node.inputs;
  ValueId& real = inputs[FilterLayout::kFilters];
  std::string text =
      fmt::format("The {} weights of '{}' keep their codes, and a DEQUANTIZE widens them.",
                  nameOf(weights.type.element), node.name);
  if (const int bits = quant.codesIn(weights.type.element).bits(); quant.codes) {
    text += fmt::format(" TFLite has no type of {} bits, so each takes {}.", bits,
                        rangeOf(weights.type.element).bits());
  }
  if (quant.inBlocks()) {
    const BlockArithmetic blocks = blockArithmeticOf(weights.type);
    const ValueId codes = patch.constant(weights.constant.reshaped(blocks.shape), "weight");
    patch.setQuantization(codes, weights.type.element, {{1}, {0}});
    real = patch.add(tfl::Binary{tfl::Builtin::MUL}, {patch.add(tfl::Dequantize{}, {codes}),
                                                      patch.constant(blocks.factors, "scale")});
    if (blocks.terms)
      real = patch.add(tfl::Binary{tfl::Builtin::ADD},
                       {real, patch.constant(*blocks.terms, "offset")});
    real = patch.add(tfl::Reshape{}, {real, patch.int32s(weights.type.shape, "shape")});
    text += fmt::format(
        " TFLite has {}, so {} that. The numbers stay the same, but {} are worked out at every "
        "run, and a delegate may leave the layer to the CPU.",
        quant.offsets.empty() ? "no scales for blocks"
                              : "no offset that is not a whole number of steps",
        blocks.terms ? "a MUL and an ADD do" : "a MUL does",
        countText(weights.constant.size(), "weight"));
  } else {
    real = patch.add(tfl::Dequantize{}, {real});
  }
  patch.replace(node.output(), patch.rewrite(node.op, inputs));
  return patch.finish(Claim::Rounding, "{}", text);
}

}  // namespace lowerdeck::lowering
