#include <map>

#include "core/tflite/boards/boards.h"
#include "core/tflite/lower/copy_output.h"
#include "core/tflite/lower/expansions/rules.h"
#include "core/tflite/lower/families.h"
#include "core/tflite/lower/fuse_clamp.h"
#include "core/tflite/lower/lower.h"
#include "core/tflite/lower/missing_scales.h"
#include "core/tflite/lower/narrow_integers.h"
#include "core/tflite/lower/packed_weights.h"

namespace lowerdeck {

namespace lowering {
namespace {

Result<void> checkShapes(const Graph& graph, const Node& node, bool mustBeFixed) {
  for (const ValueId input : node.reads()) {
    if (!graph.type(input).ranked)
      return fail("The rank of its input '{}' is not known.", graph.value(input).name);
    if (mustBeFixed && !graph.type(input).hasStaticShape())
      return fail("The shape of its input '{}' is not fixed.", graph.value(input).name);
  }
  for (const ValueId output : node.outputs) {
    if (!mustBeFixed || output == ValueId::None || graph.type(output).hasStaticShape()) continue;
    return fail("The shape of its output '{}' depends on values that are only known at run time.",
                graph.value(output).name);
  }
  return {};
}

Outcome lowerAlong(const Route& route, const Graph& graph, const Node& node, Target target) {
  if (node.as<OnnxOp>() && !matchOnnx(node)) return noMatch();
  if (!node.hasInput(0) || node.output() == ValueId::None) {
    return refuse("It lacks its first input or its first output.");
  }
  TRY(checkShapes(graph, node, route.needsFixedShapes || !target->takesFreeSizes));
  const Result<Types> valid =
      node.op.infer(graph.operands(node), static_cast<int>(node.outputs.size()));
  if (!valid) return refuse("{}", valid.error().message);

  Lowering patch(graph, node, target);
  if (node.outputs.size() == 1 && patch.type(node.output()).hasStaticShape() &&
      elementCount(patch.outputShape()) == 0) {
    return patch.become(patch.emptyLike(node.output()), Claim::Exact,
                        ", since its result is empty");
  }
  if (elementCount(patch.inputShape()) == 0 && !matchOnnx(node, "Concat") &&
      !matchOnnx(node, "ConstantOfShape")) {
    return decline("Its input, {}, has no elements.", shapeText(patch.inputShape()));
  }
  return route.lower(patch);
}

Rule ruleFor(const Family& family, Target target) {
  std::map<std::string, const Route*> routes;
  // Families may share a rule, which has one answer for each node.
  for (const Family& other : families()) {
    if (other.rule.name != family.rule.name) continue;
    for (const Route& route : other.routes) routes[route.op] = &route;
  }
  return {family.rule, [routes, target](const Graph& graph, const Node& node) {
            const auto found = routes.find(node.op.name());
            return found == routes.end() ? noMatch()
                                         : lowerAlong(*found->second, graph, node, target);
          }};
}

}  // namespace
}  // namespace lowering

Result<void> lowerToTflite(Rewriter& rewriter, Target target) {
  std::vector<Rule> rules{{lowering::kFuseClamp, lowering::fuseClampIntoArithmetic}};
  rules.push_back(kWriteOutQuantization);
  for (const lowering::Family& family : lowering::families()) {
    rules.push_back(lowering::ruleFor(family, target));
  }
  TRY(rewriter.run(rules));
  if (!target->microcontroller && !target->packsWeights)
    TRY(rewriter.run({{lowering::kUnpackWeights, lowering::unpackWeights}}));
  const auto computeInFloat = [target](const Graph& graph, const Node& node) {
    return target->packsWeights && lowering::hasPackedWeights(graph, node)
               ? noMatch()
               : lowering::computeInFloat(graph, node);
  };
  TRY(rewriter.run({{lowering::kComputeInFloat, computeInFloat}}));
  if (target->microcontroller) TRY(lowering::narrowIntegers(rewriter));
  TRY(fitBoards(rewriter, target));

  for (size_t index = 0; index < rewriter.graph().outputs().size(); ++index) {
    rewriter.apply(lowering::kCopyOutput,
                   [index](const Graph& graph) { return lowering::copyOutput(graph, index); });
  }
  return {};
}

}  // namespace lowerdeck
