#include "core/tflite/file/subgraph_reader.h"
#include <algorithm>
#include <set>
#include "core/base/text.h"
#include "core/graph/builder.h"
#include "core/graph/limits.h"
#include "core/tensor/real_constant.h"
#include "core/tflite/file/custom_meanings.h"
#include "core/tflite/file/options_reader.h"
#include "core/tflite/file/tensor_types.h"
#include "core/tflite/ops/control_flow.h"
#include "core/tflite/ops/opaque.h"

namespace lowerdeck {
namespace {

using schema::BuiltinOperator;

std::string typeNameOf(const schema::OperatorCode& code, BuiltinOperator kind) {
  if (kind == BuiltinOperator::CUSTOM && code.custom_code()) return code.custom_code()->str();
  const std::string name = schema::EnumNameBuiltinOperator(kind);
  return name.empty() ? fmt::format("BUILTIN_{}", static_cast<int>(kind)) : name;
}

struct VariableUse {
  Constant initial;
  ValueId first = ValueId::None;  // What it holds when the run starts.
  ValueId latest = ValueId::None;
};
using VariableUses = std::map<std::string, VariableUse>;

class SubgraphReader {
 public:
  // Only a subgraph that runs exactly once may use variables.
  SubgraphReader(TfliteReading& reading, GraphParts& parts, VariableUses* variables, int depth = 0)
      : reading_(reading), parts_(parts), variables_(variables), depth_(depth) {}

  Result<void> readTensors(int64_t index) {
    constexpr int kDeepest = 16;
    const auto& all = *reading_.model.subgraphs();
    if (index < 0 || index >= all.size() || depth_ > kDeepest)
      return fail("it calls subgraph {}, which is missing or calls itself.", index);
    subgraph_ = all.Get(index_ = index);
    const auto tensors = elementsOf<const schema::Tensor*>(subgraph_->tensors());
    const auto sibling = [&](int32_t other) -> Result<Constant> {
      if (other < 0 || other >= std::ssize(tensors)) return Constant();
      return TRY(readTfliteTensor(*tensors[other], reading_.model, reading_.file,
                                  [](int32_t) { return Constant(); }))
          .constant;
    };
    for (const schema::Tensor* tensor : tensors) {
      const std::string name = flatbuffers::GetString(tensor->name());
      Value value = TRY(readTfliteTensor(*tensor, reading_.model, reading_.file, sibling)
                            .context("tensor {} '{}'", ids_.size(), name));
      value.name = name.empty() ? fmt::format("tensor_{}", ids_.size()) : name;
      const Shape signature = elementsOf<int64_t>(tensor->shape_signature());
      const bool hasSignature = !signature.empty() && fitsPattern(value.type.shape, signature);
      if (!reading_.isFixed && hasSignature && !tensor->is_variable() &&
          (!value.constant || value.constant.size() == 0)) {
        if (!isStatic(signature)) value.constant = {};
        value.type.shape = signature;
      }
      isStated_.push_back(hasSignature || !reading_.hasFreeInputs);
      ids_.push_back(addValue(std::move(value)));
    }
    return {};
  }

  Result<std::vector<Port>> ports(bool ofInputs) {
    std::vector<Port> ports;
    std::set<std::string> names;
    const ValueIds ids =
        TRY(idsOf(ofInputs ? subgraph_->inputs() : subgraph_->outputs(), /*mayOmit=*/false)
                .context("{}", ofInputs ? "inputs" : "outputs"));
    for (const ValueId id : ids) {
      if (ofInputs) valueOf(id).constant = {};
      std::string name = valueOf(id).name;
      while (!names.insert(name).second) name += fmt::format("_{}", ports.size());
      ports.push_back({name, id});
    }
    return ports;
  }

  Result<void> readOperators() {
    for (uint32_t index = 0;
         const auto* record : elementsOf<const schema::Operator*>(subgraph_->operators())) {
      TRY(checkNodeCount(parts_.ids.nodes));
      TRY(readOperator(*record, index).context("operator {}", index));
      ++index;
    }
    return {};
  }

 private:
  // Values lie in the order of their ids.
  Value& valueOf(ValueId id) {
    return *std::ranges::lower_bound(parts_.values, id, {}, &Value::id);
  }

  ValueId addValue(Value value) {
    value.id = parts_.ids.newValue();
    return parts_.values.emplace_back(std::move(value)).id;
  }

  Result<ValueIds> idsOf(const flatbuffers::Vector<int32_t>* indices, bool mayOmit) const {
    ValueIds ids;
    for (const int32_t index : elementsOf<int32_t>(indices)) {
      if (index < (mayOmit ? -1 : 0) || index >= std::ssize(ids_))
        return fail("it names tensor {}, but there are {}.", index, ids_.size());
      ids.push_back(index < 0 ? ValueId::None : ids_[index]);
    }
    return ids;
  }

  void addNode(const std::string& type, const Op& op, const ValueIds& inputs,
               const ValueIds& outputs, std::vector<Body> bodies = {}) {
    const NodeId id = parts_.ids.newNode();
    written_.insert(outputs.begin(), outputs.end());
    parts_.nodes.push_back({.id = id,
                            .name = outputs.empty() ? type : valueOf(outputs[0]).name,
                            .op = op,
                            .inputs = inputs,
                            .outputs = outputs,
                            .bodies = std::move(bodies),
                            .sources = {id},
                            .position = static_cast<int32_t>(id)});
  }

  Result<void> readOperator(const schema::Operator& record, uint32_t index) {
    const uint32_t codeCount =
        reading_.model.operator_codes() ? reading_.model.operator_codes()->size() : 0;
    if (record.opcode_index() >= codeCount)
      return fail("it names operator code {}, but there are {}.", record.opcode_index(), codeCount);
    const schema::OperatorCode& code = *reading_.model.operator_codes()->Get(record.opcode_index());
    const BuiltinOperator kind = operatorIn(code);
    ValueIds inputs = TRY(idsOf(record.inputs(), /*mayOmit=*/true));
    const ValueIds outputs = TRY(idsOf(record.outputs(), /*mayOmit=*/false));
    for (const ValueId id : outputs) {
      if (Value& output = valueOf(id); output.constant && output.constant.size() == 0)
        output.constant = {};
    }
    using enum BuiltinOperator;
    const bool calls = kind == IF || kind == WHILE || kind == CALL_ONCE;
    const bool isFollowed =
        calls || kind == VAR_HANDLE || kind == READ_VARIABLE || kind == ASSIGN_VARIABLE;
    if (isFollowed && reading_.whyOpaque.empty()) {
      if (std::ranges::count(inputs, ValueId::None) > 0) return fail("an input is missing.");
      return kind == IF      ? readIf(record, inputs, outputs)
             : kind == WHILE ? readWhile(record, inputs, outputs)
                             : readVariableUse(kind, record, inputs, outputs);
    }

    // An early RESHAPE has its shape among its options.
    if (kind == RESHAPE && inputs.size() == 1 && outputs.size() == 1) {
      const Tensor shape = cast(Tensor::list(valueOf(outputs[0]).type.shape), ElementType::Int32);
      inputs.push_back(addValue({.name = valueOf(outputs[0]).name + ".shape",
                                 .type = {shape.element(), shape.shape()},
                                 .constant = shape}));
    }
    const std::string type = typeNameOf(code, kind);
    const bool isKnown =
        kind == CUSTOM ? type == tfl::nameOf(CUSTOM) : std::ranges::count(known_, kind) > 0;
    const Result<Op> typed = isFollowed ? Result<Op>(fail("{}", reading_.whyOpaque))
                             : isKnown  ? typedOperator(kind, record, inputs, outputs)
                                        : Result<Op>(fail("Lowerdeck does not know it."));
    addNode(type,
            typed ? *typed
                  : opaqueOperator({type, typed.error().message, {}, index, index_}, record, inputs,
                                   outputs),
            inputs, outputs);
    return {};
  }

  // As far as the file can be trusted with it.
  TensorType statedTypeOf(ValueId id) {
    const TensorType& type = valueOf(id).type;
    const auto index = static_cast<size_t>(id) - static_cast<size_t>(first_);
    return {type.realElement(), index >= isStated_.size() || isStated_[index]
                                    ? type.shape
                                    : Shape(type.rank(), kFreeDim)};
  }

  Result<Operands> operandsOf(const ValueIds& inputs) {
    Operands operands;
    for (const ValueId id : inputs) {
      const Value* operand = operands.emplace_back(id == ValueId::None ? nullptr : &valueOf(id));
      if (operand && operand->constant && sizeOf(operand->type.element) == 0)
        return fail("Its constant '{}' is of type {}, which Lowerdeck cannot read.", operand->name,
                    nameOf(operand->type.element));
    }
    return operands;
  }

  // Only an operator that accepts its inputs, and gives the outputs that the file lists, gets its
  // struct. So whoever runs one can trust its shapes.
  Result<Op> typedOperator(BuiltinOperator kind, const schema::Operator& record,
                           const ValueIds& inputs, const ValueIds& outputs) {
    if (outputs.empty()) return fail("It has no output.");
    Types intermediates;
    for (const ValueId id : TRY(idsOf(record.intermediates(), /*mayOmit=*/false)))
      intermediates.push_back(valueOf(id).type);
    Op op = TRY(readOptions(kind, record, reading_.file, statedTypeOf(outputs[0]), intermediates));
    TRY(adoptTypes(TRY(op.infer(TRY(operandsOf(inputs)), static_cast<int>(outputs.size()))),
                   outputs));
    return op;
  }

  Result<void> adoptTypes(const Types& inferred, const ValueIds& outputs) {
    std::vector<Shape> shapes;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const TensorType stated = statedTypeOf(outputs[i]);
      const bool isThere =
          inferred.size() == outputs.size() && inferred[i].element == stated.element;
      const std::optional<Shape> both = !isThere ? std::nullopt
                                        : inferred[i].ranked
                                            ? unified(inferred[i].shape, stated.shape)
                                            : stated.shape;
      if (!both) {
        return fail("The file lists {}, the first {}; its inputs give {}, the first {}.",
                    countText(std::ssize(outputs), "output"), typeText(statedTypeOf(outputs[0])),
                    inferred.size(), typeText(inferred.at(0)));
      }
      shapes.push_back(*both);
    }
    for (size_t i = 0; i < outputs.size(); ++i) valueOf(outputs[i]).type.shape = shapes[i];
    return {};
  }

  Op opaqueOperator(tfl::Opaque op, const schema::Operator& record, const ValueIds& inputs,
                    const ValueIds& outputs) {
    for (const ValueId id : outputs) op.outputs.push_back(statedTypeOf(id));
    const Result<Operands> operands = operandsOf(inputs);
    if (operands && !outputs.empty() && std::ranges::count(inputs, ValueId::None) == 0)
      op.meaning = customMeaningOf(op.type, record, op.outputs[0].shape);
    // Files leave out the shapes of a custom operator's outputs.
    if (const Result<Types> types =
            op.meaning ? typesBySpelling(op, *operands, static_cast<int>(outputs.size()))
                       : op.outputs) {
      op.outputs = *types;
    } else {
      std::tie(op.meaning, op.reason) = std::pair(nullptr, types.error().message);
    }
    for (size_t i = 0; i < outputs.size(); ++i)
      valueOf(outputs[i]).type.shape = op.outputs[i].shape;

    // Vela's operator reads memory that nothing has written.
    const std::vector<int32_t> fed = elementsOf<int32_t>(subgraph_->inputs());
    for (const ValueId id : op.type == "ethos-u" ? inputs : ValueIds()) {
      if (id == ValueId::None || written_.contains(id) ||
          std::ranges::count(fed, id, [](int32_t index) { return ValueId{index}; }) > 0)
        continue;
      if (Value& scratch = valueOf(id);
          !scratch.constant && scratch.type.hasStaticShape() && sizeOf(scratch.type.element) > 0)
        scratch.constant =
            Constant::derived(scratch.type.element, scratch.type.shape,
                              [type = scratch.type] { return Tensor(type.element, type.shape); });
    }
    return op;
  }

  // Adds another subgraph's nodes to `parts`, where they read these values. Gives its results.
  Result<ValueIds> call(GraphParts& parts, int64_t index, const ValueIds& arguments,
                        VariableUses* variables = nullptr) const {
    SubgraphReader callee(reading_, parts, variables, depth_ + 1);
    TRY(callee.readTensors(index));
    const ValueIds own = TRY(callee.idsOf(callee.subgraph_->inputs(), /*mayOmit=*/false));
    if (own.size() != arguments.size())
      return fail("subgraph {} takes {}, not {}.", index, countText(std::ssize(own), "input"),
                  arguments.size());
    for (size_t i = 0; i < own.size(); ++i) std::ranges::replace(callee.ids_, own[i], arguments[i]);
    TRY(callee.readOperators().context("subgraph {}", index));
    return callee.idsOf(callee.subgraph_->outputs(), /*mayOmit=*/false);
  }

  Result<void> readIf(const schema::Operator& record, const ValueIds& inputs,
                      const ValueIds& outputs) {
    if (inputs.empty() || outputs.empty()) return fail("an IF lacks its condition or its results.");
    ValueIds results{inputs[0]};
    for (const int64_t index :
         TRY(readSubgraphIndices(record, reading_.file, tfl::If::kOptionsTag, 2)))
      std::ranges::copy(TRY(call(parts_, index, {inputs.begin() + 1, inputs.end()})),
                        std::back_inserter(results));
    const Types types =
        TRY(tfl::If{}.infer(TRY(operandsOf(results)), static_cast<int>(outputs.size())));
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (!types[i].ranked) return fail("the branches of an IF give results of different ranks.");
      TensorType& type = valueOf(outputs[i]).type;
      if (type.quant != valueOf(results[1 + i]).type.quant ||
          type.quant != valueOf(results[1 + outputs.size() + i]).type.quant)
        return fail("the branches of an IF give other scales than its results have.");
      type.shape = types[i].shape;
    }
    addNode("IF", tfl::If{}, results, outputs);
    return {};
  }

  // The condition is computed before the loop, and again at the end of its body.
  Result<void> readWhile(const schema::Operator& record, ValueIds inputs, ValueIds outputs) {
    const Ints indices =
        TRY(readSubgraphIndices(record, reading_.file, tfl::While::kOptionsTag, 2));
    const ValueIds first = TRY(call(parts_, indices[0], inputs));
    if (first.size() != 1 || inputs.size() != outputs.size() || inputs.empty())
      return fail("a WHILE does not fit its subgraphs.");
    GraphParts body{.ids = parts_.ids};
    SubgraphReader rounds(reading_, body, nullptr, depth_ + 1);
    TRY(rounds.readTensors(indices[1]));
    body.inputs = TRY(rounds.ports(/*ofInputs=*/true));
    TRY(rounds.readOperators().context("subgraph {}", indices[1]));
    body.outputs = TRY(rounds.ports(/*ofInputs=*/false));
    if (body.inputs.size() != inputs.size() || body.outputs.size() != inputs.size())
      return fail("a WHILE does not fit its body.");
    ValueIds results;
    for (size_t i = 0; i < inputs.size(); ++i) {
      const TensorType& taken = rounds.valueOf(body.inputs[i].value).type;
      if (!fitsPattern(valueOf(inputs[i]).type.shape, taken.shape) ||
          !fitsPattern(rounds.valueOf(results.emplace_back(body.outputs[i].value)).type.shape,
                       taken.shape))
        return fail("the body of a WHILE does not say which sizes change.");
      valueOf(outputs[i]).type.shape =
          unified(statedTypeOf(outputs[i]).shape, taken.shape).value_or(taken.shape);
    }
    if (first[0] == inputs[0] && !isRead(outputs[0])) {
      outputs.erase(outputs.begin());
    } else {
      const ValueId next = TRY(rounds.call(body, indices[0], results))[0];
      inputs.insert(inputs.begin(), first[0]);
      body.inputs.insert(
          body.inputs.begin(),
          {"condition", rounds.addValue({.name = "condition", .type = valueOf(first[0]).type})});
      body.outputs.insert(body.outputs.begin(), {"next_condition", next});
    }
    parts_.ids = body.ids;
    const auto graph = std::make_shared<const Graph>(std::move(body));
    TRY(validate(*graph));
    addNode("WHILE", tfl::While{}, inputs, outputs, {{"body", graph}});
    return {};
  }

  bool isRead(ValueId id) const {
    const auto lists = [&](const flatbuffers::Vector<int32_t>* list) {
      return std::ranges::count(idsOf(list, true).value_or(ValueIds()), id) > 0;
    };
    return lists(subgraph_->outputs()) ||
           std::ranges::any_of(*subgraph_->operators(), [&](const schema::Operator* reader) {
             return lists(reader->inputs());
           });
  }

  Result<void> readVariableUse(BuiltinOperator kind, const schema::Operator& record,
                               const ValueIds& inputs, const ValueIds& outputs) {
    using enum BuiltinOperator;
    if (!variables_) return fail("a branch or a loop uses a variable.");
    if (kind == CALL_ONCE)
      return readInitialValues(
          TRY(readSubgraphIndices(record, reading_.file, kCallOnceOptionsTag, 1))[0]);
    if (inputs.size() != (kind == VAR_HANDLE      ? 0
                          : kind == READ_VARIABLE ? 1
                                                  : 2) ||
        outputs.size() != (kind == ASSIGN_VARIABLE ? 0 : 1) ||
        (kind != VAR_HANDLE && !handles_.contains(inputs[0])))
      return fail("it does not fit a variable.");
    if (kind == VAR_HANDLE) {
      handles_[outputs[0]] = TRY(readVariableName(record, reading_.file));
      return {};
    }
    VariableUse& use = (*variables_)[handles_.at(inputs[0])];
    if (kind == ASSIGN_VARIABLE) {
      use.latest = inputs[1];
      if (use.first == ValueId::None ||
          valueOf(use.first).type.quant == valueOf(use.latest).type.quant)
        return {};
      return fail("a variable is read with other scales than it is written with.");
    }
    if (use.latest == ValueId::None) use.first = use.latest = outputs[0];
    std::ranges::replace(ids_, outputs[0], use.latest);
    return {};
  }

  Result<void> readInitialValues(int64_t index) {
    GraphParts parts;
    VariableUses assigned;
    TRY(call(parts, index, {}, &assigned));
    const Graph once(std::move(parts));
    for (const auto& [name, use] : assigned) {
      ValueId id = use.latest;
      for (int hops = 0; hops < 2 && once.producer(id) &&
                         once.producer(id)->isOneOf({OpKind::Quantize, OpKind::Dequantize});
           ++hops)
        id = once.producer(id)->input(0);
      if (!once.constant(id))
        return fail("the first value of the variable '{}' is computed.", name);
      (*variables_)[name].initial =
          once.type(id).quant ? realConstant(once.constant(id), once.type(id)) : once.constant(id);
    }
    return {};
  }

  TfliteReading& reading_;
  GraphParts& parts_;
  VariableUses* variables_;
  int depth_;
  ValueId first_{parts_.ids.values};
  const schema::SubGraph* subgraph_ = nullptr;
  uint32_t index_ = 0;
  ValueIds ids_;                // By the index of a tensor.
  std::vector<bool> isStated_;  // Likewise.
  std::set<ValueId> written_;
  std::map<ValueId, std::string> handles_;
  const std::vector<tfl::Builtin> known_ = tfl::allBuiltins();
};

}  // namespace

Result<void> readMainSubgraph(TfliteReading& reading, uint32_t index) {
  GraphParts& parts = reading.parts;
  VariableUses variables;
  SubgraphReader reader(reading, parts, &variables);
  TRY(reader.readTensors(index));
  parts.inputs = TRY(reader.ports(/*ofInputs=*/true));
  TRY(reader.readOperators());
  parts.outputs = TRY(reader.ports(/*ofInputs=*/false));
  for (const auto& [name, use] : variables) {
    const Variable variable{name, use.initial};
    if (use.first != ValueId::None)
      parts.inputs.push_back({.name = name, .value = use.first, .variable = variable});
    if (use.latest != ValueId::None)
      parts.outputs.push_back({.name = name + ".next", .value = use.latest, .variable = variable});
  }
  return {};
}

}  // namespace lowerdeck
