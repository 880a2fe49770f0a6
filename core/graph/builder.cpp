#include "core/graph/builder.h"

#include "core/base/text.h"

#include <algorithm>
#include <set>
#include "core/tensor/real_constant.h"

namespace lowerdeck {
namespace {

// The axis of `to` that counts the same channels as `axis` of `from`, if a reshape keeps it whole.
std::optional<int64_t> axisAfterReshape(const Shape& from, int64_t axis, const Shape& to) {
  const int64_t stride = stridesOf(from)[axis];
  const Ints strides = stridesOf(to);
  for (int64_t candidate = 0; candidate < std::ssize(to); ++candidate) {
    if (to[candidate] == from[axis] && strides[candidate] == stride) return candidate;
  }
  return std::nullopt;
}

}  // namespace

Builder::Builder(const Graph& graph, std::string baseName)
    : graph_(graph), baseName_(std::move(baseName)), ids_(graph.ids()) {}

const Value& Builder::value(ValueId id) const {
  const auto own = values_.find(id);
  return own != values_.end() ? own->second : graph_.value(id);
}

ValueId Builder::constant(Constant constant, const std::string& role) {
  const ValueId id = newValue(baseName_ + "." + role, {constant.element(), constant.shape()});
  ownValue(id).constant = std::move(constant);
  return id;
}

ValueId Builder::int64s(const Ints& values, const std::string& role) {
  return constant(Tensor::list(values), role);
}

ValueId Builder::int32s(const Ints& values, const std::string& role) {
  const IntegerRange range = rangeOf(ElementType::Int32);
  for (const int64_t number : values) {
    if (number < range.min || number > range.max) {
      throw OperandError(fmt::format("The {} {} does not fit in 32 bits.", role, number));
    }
  }
  return constant(cast(Tensor::list(values), ElementType::Int32), role);
}

ValueId Builder::scalar(double number, ElementType element) {
  if (!isNumeric(element)) {
    throw OperandError(fmt::format("Arithmetic on {} is not supported.", nameOf(element)));
  }
  return constant(cast(Tensor::scalar(number), element));
}

ValueId Builder::transposedConstant(ValueId id, const Permutation& permutation) {
  if (isIdentity(permutation)) return id;
  const Value& from = value(id);
  const ValueId result = newValue(from.name, permuted(from.type, permutation));
  ownValue(result).constant = from.constant.transposed(permutation);
  ownValue(result).derivation = Derivation{id, permutation};
  return result;
}

ValueId Builder::reshapedConstant(ValueId id, const Shape& shape) {
  const Value& from = value(id);
  if (from.type.shape == shape) return id;
  TensorType type = from.type;
  type.shape = shape;
  if (type.quant && type.quant->perChannel()) {
    const std::optional<int64_t> axis = axisAfterReshape(from.type.shape, type.quant->axis, shape);
    if (!axis) {
      throw OperandError(fmt::format("Reshaping '{}' to {} would mix channels of different scales.",
                                     from.name, shapeText(shape)));
    }
    type.quant->axis = *axis;
  }
  if (type.quant && type.quant->inBlocks()) {
    Shape block = shape;
    for (int64_t axis = 0; axis < from.type.rank(); ++axis) {
      if (type.quant->block[axis] == from.type.shape[axis]) continue;
      const std::optional<int64_t> kept = axisAfterReshape(from.type.shape, axis, shape);
      if (!kept) return reshapedConstant(realConstant(id), shape);
      block[*kept] = type.quant->block[axis];
    }
    type.quant->block = block;
  }
  const ValueId result = newValue(from.name, type);
  ownValue(result).constant = from.constant.reshaped(shape);
  return result;
}

ValueId Builder::realConstant(ValueId id) {
  const Value& codes = value(id);
  if (!codes.type.quant) return id;
  const ValueId reals = constant(lowerdeck::realConstant(codes.constant, codes.type));
  setName(reals, codes.name);
  return reals;
}

ValueIds Builder::addMany(const Op& op, const ValueIds& inputs, int outputCount) {
  Result<Types> types = op.infer(operandsOf(inputs), outputCount);
  if (!types) throw OperandError(types.error().message);
  CHECK(std::ssize(*types) == outputCount);

  Node node{.id = ids_.newNode(), .op = op, .inputs = inputs};
  node.name = baseName_ + "/" + op.typeName();
  if (!names_.insert(node.name).second) {
    node.name += fmt::format("_{}", nodes_.size());
  }
  for (TensorType& type : *types) {
    const std::string suffix = node.outputs.empty() ? "" : fmt::format(":{}", node.outputs.size());
    node.outputs.push_back(newValue(node.name + suffix, std::move(type)));
  }
  return nodes_.emplace_back(std::move(node)).outputs;
}

ValueId Builder::addMover(const Op& op, const ValueIds& inputs) {
  const ValueId output = add(op, inputs);
  if (!graph_.findValue(output) && !value(output).constant) setQuantizationLike(output, inputs[0]);
  return output;
}

Graph Builder::takeBody(size_t mark, const ValueIds& inputs, const ValueIds& outputs,
                        ValueIds& captures) {
  GraphParts parts{.nodes = {nodes_.begin() + static_cast<int64_t>(mark), nodes_.end()},
                   .ids = ids_,
                   .info = {.name = baseName_, .opsets = graph_.info().opsets}};
  nodes_.erase(nodes_.begin() + static_cast<int64_t>(mark), nodes_.end());
  std::set<ValueId> own(inputs.begin(), inputs.end());
  std::set<ValueId> all(outputs.begin(), outputs.end());
  for (const Node& node : parts.nodes) {
    own.insert(node.outputs.begin(), node.outputs.end());
    all.insert(node.inputs.begin(), node.inputs.end());
    all.insert(node.captures.begin(), node.captures.end());
  }
  all.insert(own.begin(), own.end());
  all.erase(ValueId::None);
  for (const ValueId id : all) {
    if (!parts.values.emplace_back(value(id)).constant && !own.contains(id))
      parts.captures.push_back(id);
  }
  captures.insert(captures.end(), parts.captures.begin(), parts.captures.end());
  for (const ValueId id : inputs)
    parts.inputs.push_back({fmt::format("input_{}", parts.inputs.size()), id});
  for (const ValueId id : outputs)
    parts.outputs.push_back({fmt::format("output_{}", parts.outputs.size()), id});
  return Graph(std::move(parts));
}

ValueIds Builder::addWithBody(const Op& op, const ValueIds& inputs, const Graph& body,
                              const ValueIds& captures, const Types& outputs) {
  ids_.nodes = std::max(ids_.nodes, body.ids().nodes);
  ids_.values = std::max(ids_.values, body.ids().values);
  ValueIds results = addMany(op, inputs, static_cast<int>(outputs.size()));
  nodes_.back().bodies = {{"body", std::make_shared<const Graph>(body)}};
  nodes_.back().captures = captures;
  for (size_t i = 0; i < results.size(); ++i) ownValue(results[i]).type = outputs[i];
  return results;
}

void Builder::setQuantization(ValueId id, ElementType element, QuantParams quant) {
  ownValue(id).type.element = element;
  ownValue(id).type.quant = std::move(quant);
}

void Builder::setQuantizationLike(ValueId id, ValueId model) {
  if (type(model).quant) setQuantization(id, type(model).element, *type(model).quant);
}

void Builder::setShape(ValueId id, const TensorType& known) {
  if (graph_.findValue(id)) return;
  ownValue(id).type =
      refined(type(id), {.shape = known.shape, .ranked = known.ranked, .dimNames = known.dimNames});
}

void Builder::setDerivation(ValueId id, Derivation derivation) {
  ownValue(id).derivation = std::move(derivation);
}

void Builder::setName(ValueId id, std::string name) { ownValue(id).name = std::move(name); }

ValueId Builder::newValue(std::string name, TensorType type) {
  const ValueId id = ids_.newValue();
  values_[id] = {.id = id, .name = std::move(name), .type = std::move(type)};
  return id;
}

Value& Builder::ownValue(ValueId id) {
  CHECK(values_.contains(id));
  return values_[id];
}

const Node* Builder::producer(ValueId id) const {
  if (graph_.findValue(id)) return graph_.producer(id);
  const auto gives = [&](const Node& node) { return std::ranges::count(node.outputs, id) > 0; };
  const auto own = std::find_if(nodes_.rbegin(), nodes_.rend(), gives);
  return own == nodes_.rend() ? nullptr : &*own;
}

Operands Builder::operandsOf(const ValueIds& ids) const {
  Operands operands;
  for (const ValueId id : ids) operands.push_back(id == ValueId::None ? nullptr : &value(id));
  return operands;
}

Result<Types> typesBySpelling(const Op& op, const Operands& operands, int outputCount) try {
  GraphParts parts;
  ValueIds inputs;
  for (const Value* operand : operands) {
    if (!operand) return fail("One of its inputs is missing.");
    Value& real = parts.values.emplace_back(*operand);
    if (real.type.quant)
      real = {.name = real.name, .type = {ElementType::Float32, real.type.shape}};
    inputs.push_back(real.id = parts.ids.newValue());
  }
  const Graph graph(std::move(parts));
  Builder builder(graph, "");
  Types types;
  for (const ValueId id : TRY(op.spell(builder, inputs, outputCount)))
    types.push_back(builder.type(id));
  if (std::ssize(types) != outputCount)
    return fail("It has {}; expected {}.", countText(outputCount, "output"), types.size());
  return types;
} catch (const OperandError& error) {
  return fail("{}", error.what());
}

}  // namespace lowerdeck
