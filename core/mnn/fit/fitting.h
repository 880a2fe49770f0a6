#pragma once

#include <map>

#include "core/graph/patch_builder.h"
#include "core/mnn/ops/operator.h"
#include "core/ops/onnx/parameters.h"

namespace lowerdeck::mnn {

// The patch that turns one channel-first node into a file's operators. It packs tensors as NC4HW4
// where an operator needs that, and leaves them so for as long as it can.
class Fitting : public PatchBuilder {
 public:
  Fitting(const Graph& graph, const Node& node)
      : PatchBuilder(graph, node), node(node), last(&node) {}
  Fitting(const Graph& graph, const Node& any, const Port& port)
      : PatchBuilder(graph, port), node(any), last(&any) {}

  const Node& node;
  const Node* last;  // The node whose output is to be replaced: a clamp, once that is taken in.

  const Graph& graph() const { return graph_; }
  const OnnxOp& onnx() const { return *node.as<OnnxOp>(); }
  const Shape& outputShape() const { return shape(node.output()); }
  // In the type that MNN stores it in.
  ValueId stored(ValueId id);
  ValueId input(size_t index = 0) { return stored(node.input(index)); }
  ValueId number(double value, ValueId like) {
    return scalar(value, storedElementOf(type(like).realElement()));
  }

  Format formatOf(ValueId id) const;
  ValueId packed(ValueId id) { return converted(id, Format::NC4HW4); }
  ValueId plain(ValueId id) {
    return formatOf(id) == Format::NC4HW4 ? converted(id, Format::NCHW) : id;
  }
  // As it is if it has four axes, and otherwise plain.
  ValueId either(ValueId id) { return type(id).rank() == 4 ? id : plain(id); }
  // All packed if one is and all can be, and otherwise all plain.
  ValueIds alike(ValueIds ids);

  // Unless it gives codes, it reads floats.
  ValueIds emitMany(Operator op, ValueIds inputs, int outputCount);
  ValueId emit(const Operator& op, const ValueIds& inputs) { return emitMany(op, inputs, 1)[0]; }
  // Its result has the codes of its first input, if that has any.
  ValueId move(Operator op, const ValueIds& inputs);
  // Its result has the codes of the old output, cut to the clamp.
  ValueId compute(Operator op, const ValueIds& inputs, Activation clamp = Activation::None);

  ValueId unary(schema::Unary function, ValueId x);
  ValueId binary(schema::Binary function, ValueId x, ValueId y);
  ValueId reshape(ValueId id, const Shape& shape);
  ValueId permute(ValueId id, const Permutation& order);
  ValueId slice(ValueId id, const SliceRanges& ranges);
  ValueId sliceBetween(const ValueIds& inputs);  // Those of ONNX's Slice.
  ValueId gather(ValueId id, ValueId indices, int64_t axis);

  // Replaces the outputs. Where MNN lacks their type, a Cast stands in until its readers are done.
  Outcome become(const ValueIds& results);
  Outcome become(ValueId result) { return become(ValueIds{result}); }

 private:
  ValueId converted(ValueId id, Format format);
  const Operator* readPast(ValueId id, OpType type);
};

struct Route {
  OpType gives;  // The main one of the operators that it makes.
  Outcome (*fit)(Fitting&);
};
using Routes = std::map<std::string, Route, std::less<>>;  // By the name of an operator.

Routes layerRoutes();
Routes arithmeticRoutes();
Routes movementRoutes();

// Whether it is minus infinity, or the code that stands for it.
bool isLowestConstant(const Graph& graph, ValueId id);
// Whether it is a Pad that the convolution or pool after it does itself.
bool isTakenIn(const Graph& graph, const Node& pad);

std::vector<int32_t> narrowed(const Ints& numbers);

}  // namespace lowerdeck::mnn
