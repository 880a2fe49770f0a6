#include "core/mnn/fit/fitting.h"

#include "core/base/text.h"
#include "core/mnn/engine/rescaling.h"
#include "core/mnn/ops/formats.h"

namespace lowerdeck::mnn {

std::vector<int32_t> narrowed(const Ints& numbers) { return {numbers.begin(), numbers.end()}; }

ValueId Fitting::stored(ValueId id) {
  const ElementType element = storedElementOf(type(id).element);
  if (const Node* cast = graph_.producer(id); matchOnnx(cast, "Cast")) {
    const ValueId before = cast->input(0);
    if (type(before).element == element || graph_.constant(before)) {
      relyOn(*cast);
      return graph_.constant(before) && !isFloat(type(before).element)
                 ? addCast(*this, before, element)
                 : before;
    }
  }
  const bool isKept =
      !value(id).constant || type(id).quant || type(id).element == ElementType::Float16;
  return isKept ? id : addCast(*this, id, element);
}

Format Fitting::formatOf(ValueId id) const {
  if (graph_.findValue(id)) return mnn::formatOf(graph_, id);
  const Node* own = producer(id);
  if (own && own->as<Conversion>()) return formatOf(own->input(0));
  return own && own->as<Operator>() ? own->as<Operator>()->outputFormat(operandsOf(own->inputs))
                                    : Format::NCHW;
}

// The operator that gives the value, if it is of that type.
const Operator* Fitting::readPast(ValueId id, OpType type) {
  const Node* giver = producer(id);
  const Operator* op = giver ? giver->as<Operator>() : nullptr;
  if (!op || op->type != type || op->format() == Format::NHWC || formatOf(id) == Format::NHWC ||
      op->get<schema::ReshapeT>().dimType == Format::NHWC)
    return nullptr;
  if (graph_.findValue(id)) relyOn(*giver);
  return op;
}

ValueId Fitting::converted(ValueId id, Format format) {
  if (value(id).constant || formatOf(id) == format) return id;
  if (formatOf(id) == Format::NHWC) throw OperandError("Its input is tagged NHWC.");
  if (readPast(id, OpType::ConvertTensor)) return producer(id)->input(0);
  for (const NodeId user : graph_.findValue(id) ? graph_.users(id) : std::span<const NodeId>()) {
    const Node& other = graph_.node(user);
    const auto* op = other.as<Operator>();
    if (!op || op->type != OpType::ConvertTensor || op->outputFormat({}) != format ||
        user == node.id)
      continue;
    relyOn(other);
    return other.output();
  }
  return move(
      Operator::of(OpType::ConvertTensor, schema::TensorConvertInfoT{{}, formatOf(id), format}),
      {id});
}

ValueIds Fitting::alike(ValueIds ids) {
  const auto isScalar = [&](ValueId id) {
    return value(id).constant && type(id).sizeOrZero() == 1;
  };
  const auto canBePacked = [&](ValueId id) {
    if (!value(id).constant || type(id).rank() > 4) return type(id).rank() == 4;
    // The runtime misreads a packed constant, unless it varies only along the channels.
    return paddedToRank(shape(id), 4)[1] == type(id).sizeOrZero();
  };
  const bool packs =
      std::ranges::all_of(ids, canBePacked) &&
      std::ranges::any_of(ids, [&](ValueId id) { return formatOf(id) == Format::NC4HW4; });
  for (ValueId& id : ids) {
    if (packs && value(id).constant && !isScalar(id))
      id = reshapedConstant(id, paddedToRank(shape(id), 4));
    id = packs ? packed(id) : plain(id);
  }
  return ids;
}

ValueIds Fitting::emitMany(Operator op, ValueIds inputs, int outputCount) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (op.givesCodes || !type(inputs[i]).quant || (op.isConvolution() && i > 0)) continue;
    inputs[i] =
        value(inputs[i]).constant ? realConstant(inputs[i]) : add(Conversion{false}, {inputs[i]});
  }
  // A constant is tagged like the data that it meets.
  const auto data = std::ranges::find_if(inputs, [&](ValueId id) { return !value(id).constant; });
  Format usual = data == inputs.end() ? Format::NCHW : formatOf(*data);
  if (op.isConvolution() && data != inputs.begin()) usual = Format::NC4HW4;
  for (const ValueId id : inputs) {
    const bool staysPlain =
        usual == Format::NC4HW4 && (type(id).rank() != 4 || !isFloat(type(id).realElement()));
    op.formats.push_back(!value(id).constant ? formatOf(id) : staysPlain ? Format::NCHW : usual);
  }
  op.shapeOrder = Format::NCHW;
  ValueIds results = addMany(op, inputs, outputCount);
  if (successor_ == NodeId::None && !op.isOneOf({OpType::ConvertTensor, OpType::Reshape}))
    successor_ = nodes_.back().id;
  return results;
}

ValueId Fitting::move(Operator op, const ValueIds& inputs) {
  op.givesCodes = type(inputs[0]).quant.has_value();
  const ValueId result = emit(op, inputs);
  setQuantizationLike(result, inputs[0]);
  return result;
}

ValueId Fitting::compute(Operator op, const ValueIds& inputs, Activation clamp) {
  const TensorType& old = graph_.type(last->output());
  op.givesCodes = old.quant.has_value();
  const ValueId result = emit(op, inputs);
  if (!old.quant) return result;
  QuantParams quant = *old.quant;
  if (const IntegerRange codes = codesWithin(quant, clamp); codes != rangeOf(old.element))
    quant.codes = codes;
  setQuantization(result, old.element, quant);
  return result;
}

ValueId Fitting::unary(schema::Unary function, ValueId x) {
  return emit(
      Operator::of(OpType::UnaryOp, schema::UnaryOpT{{}, function, schema::DataType::DT_FLOAT}),
      {x});
}

ValueId Fitting::binary(schema::Binary function, ValueId x, ValueId y) {
  return emit(Operator::of(OpType::BinaryOp, schema::BinaryOpT{{}, function}), alike({x, y}));
}

ValueId Fitting::reshape(ValueId id, const Shape& shape) {
  if (value(id).constant) return reshapedConstant(id, shape);
  if (std::ranges::count(shape, kFreeDim) > 1 && this->shape(id) != shape)
    throw OperandError(
        fmt::format("In MNN, only one size of {} can stay free here.", shapeText(shape)));
  while (this->shape(id) != shape &&
         (readPast(id, OpType::Reshape) || readPast(id, OpType::ConvertTensor)))
    id = producer(id)->input(0);
  if (this->shape(id) == shape) return id;
  if (shape.size() != 4) id = plain(id);
  if (shape.empty()) return move(Operator::of(OpType::Squeeze, schema::SqueezeParamT{}), {id});
  return move(Operator::of(OpType::Reshape, schema::ReshapeT{{}, narrowed(shape)}), {id});
}

ValueId Fitting::permute(ValueId id, const Permutation& order) {
  if (isIdentity(order)) return id;
  return move(Operator::of(OpType::Permute, schema::PermuteT{{}, narrowed(order)}), {plain(id)});
}

ValueId Fitting::slice(ValueId id, const SliceRanges& ranges) {
  Ints starts;
  Ints ends;
  Ints axes;
  Ints steps;
  for (int64_t axis = 0; axis < type(id).rank(); ++axis) {
    if (ranges.shape[axis] == shape(id)[axis] && ranges.steps[axis] == 1) continue;
    const int64_t step = steps.emplace_back(ranges.steps[axis]);
    const int64_t end = starts.emplace_back(ranges.starts[axis]) + (ranges.shape[axis] - 1) * step +
                        (step > 0 ? 1 : -1);
    ends.push_back(end < 0 ? -shape(id)[axis] - 1 : end);
    axes.push_back(axis);
  }
  if (axes.empty()) return id;
  return sliceBetween({either(id), int32s(starts, "starts"), int32s(ends, "ends"),
                       int32s(axes, "axes"), int32s(steps, "steps")});
}

ValueId Fitting::sliceBetween(const ValueIds& inputs) {
  schema::StridedSliceParamT table;
  table.Index = schema::DataType::DT_INT32;
  table.T = schema::DataType::DT_FLOAT;
  table.fromType = 1;
  return move(Operator::of(OpType::StridedSlice, table), inputs);
}

ValueId Fitting::gather(ValueId id, ValueId indices, int64_t axis) {
  return move({OpType::GatherV2},
              {plain(id), indices, scalar(static_cast<double>(axis), ElementType::Int32)});
}

Outcome Fitting::become(const ValueIds& results) {
  for (size_t i = 0; i < results.size(); ++i) {
    const ValueId old = last->output(i);
    if (old == ValueId::None) continue;
    if (type(results[i]).ranked && graph_.type(old).hasStaticShape() &&
        !unified(shape(results[i]), graph_.shape(old))) {
      return decline("In MNN it would be {}, and not {}.", shapeText(shape(results[i])),
                     shapeText(graph_.shape(old)));
    }
    setShape(results[i], graph_.type(old));
    const ElementType element = graph_.type(old).realElement();
    const bool isSame = type(results[i]).realElement() == element;
    if (graph_.type(old).quant && !type(results[i]).quant && !graph_.constant(node.input(0))) {
      const ValueId codes = add(Conversion{}, {results[i]});
      setQuantizationLike(codes, old);
      replace(old, codes);
      continue;
    }
    if (!isSame && !graph_.findValue(results[i])) setName(results[i], graph_.value(old).name);
    replace(old,
            isSame ? results[i]
                   : addOnnx(*this, "Cast", {results[i]}, {{"to", static_cast<int64_t>(element)}}));
  }
  std::vector<std::string> made;
  for (const Node& added : nodes_) {
    if (added.as<Operator>() && std::ranges::count(made, added.op.typeName()) == 0)
      made.push_back(added.op.typeName());
  }
  return finish(Claim::Rounding, "The {} '{}' {}.", node.op.typeName(), node.name,
                made.empty() ? "needs no operator" : "is written as " + listText(made));
}

}  // namespace lowerdeck::mnn
