#include "core/tflite/lower/lowering.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "core/base/text.h"
#include "core/tflite/ops/quantize.h"
#include "core/tflite/ops/reshape.h"

namespace lowerdeck::lowering {

Lowering::Lowering(const Graph& graph, const Node& node, Target target)
    : PatchBuilder(graph, node), node_(node), target_(target), what_(plainNameOf(node.op)) {
  const Shape& data = inputShape(tfl::isOneOf(node, {Builtin::TRANSPOSE_CONV}) ? 2 : 0);
  what_ += " on " + (data.empty() ? "a scalar" : shapeText(data));
}

bool Lowering::hasFixedShapes() const {
  const auto isFixed = [&](ValueId id) { return id == ValueId::None || type(id).hasStaticShape(); };
  return std::ranges::all_of(node_.inputs, isFixed) && std::ranges::all_of(node_.outputs, isFixed);
}

ValueId Lowering::addMain(const Op& op, const ValueIds& inputs) {
  const ValueId result = rewrite(op, inputs);
  setQuantizationLike(result, node_.output());
  return result;
}

ValueId Lowering::beforeReshape(ValueId id) const {
  for (const Node& added : nodes_ | std::views::reverse) {
    if (added.output() == id) return added.as<tfl::Reshape>() ? added.input(0) : id;
  }
  return id;
}

ValueId Lowering::emptyLike(ValueId id) {
  const ValueId empty = constant(Tensor(type(id).element, shape(id)));
  setQuantizationLike(empty, id);
  return empty;
}

Outcome Lowering::become(ValueId result, Claim claim, const std::string& why) {
  return become(ValueIds{result}, claim, why);
}

Outcome Lowering::become(const ValueIds& results, Claim claim, const std::string& why) {
  ValueIds used;
  for (size_t index = 0; index < results.size(); ++index) {
    const ValueId old = node_.output(index);
    if (old == ValueId::None || graph_.useCount(old) == 0) continue;
    if (type(old).ranked && !unified(shape(results[index]), shape(old))) {
      return decline("The model says that '{}' is {}, but it comes out as {}.", value(old).name,
                     shapeText(shape(old)), shapeText(shape(results[index])));
    }
    used.push_back(typedLike(results[index], old));
    replace(old, used.back());
  }
  if (used.empty()) remove(node_);
  const std::string operators = operatorsText(used);
  if (operators.empty()) return finish(claim, "{} needs no operator{}.", what_, why);
  return finish(claim, "{} becomes {}{}.", what_, operators, why);
}

// Whoever reads the old value counts on its scale, or on its having none.
ValueId Lowering::typedLike(ValueId result, ValueId old) {
  const TensorType wanted = type(old);
  if (type(result).quant == wanted.quant && type(result).element == wanted.element) return result;
  if (!type(result).quant && !wanted.quant) return result;
  if (graph_.findValue(result) || value(result).constant) {
    result = wanted.quant ? add(tfl::Quantize{}, {result}) : add(tfl::Dequantize{}, {result});
  }
  ownValue(result).type = wanted;
  return result;
}

// "PAD and CONV_2D", or "7 operators (ABS, EXP, ADD)"
std::string Lowering::operatorsText(const ValueIds& results) const {
  constexpr size_t kMostListed = 4;
  std::set<ValueId> needed(results.begin(), results.end());
  std::vector<std::string> names;
  for (auto added = nodes_.rbegin(); added != nodes_.rend(); ++added) {
    if (std::ranges::none_of(added->outputs, [&](ValueId id) { return needed.contains(id); })) {
      continue;
    }
    needed.insert(added->inputs.begin(), added->inputs.end());
    names.push_back(plainNameOf(added->op));
  }
  std::ranges::reverse(names);
  if (names.size() <= 1) return listText(names);

  const size_t count = names.size();
  if (count <= kMostListed) {
    return listText(std::span(names).first(count - 1)) + " and " + names.back();
  }
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return fmt::format("{} operators ({})", count, listText(names));
}

std::string plainNameOf(const Op& op) {
  const std::string name = op.name();
  return name.substr(name.find('.') + 1);
}

}  // namespace lowerdeck::lowering
