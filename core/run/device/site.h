#pragma once

#include <functional>
#include <span>

#include "core/graph/graph.h"
#include "core/kernels/coding.h"
#include "core/kernels/geometry.h"
#include "core/ops/nn/activation.h"
#include "core/ops/nn/window.h"
#include "core/ops/tfl/builtin.h"

namespace lowerdeck::device {

// One for each of a node's inputs, constants included; Tensor() for an omitted one.
using Inputs = std::span<const Tensor>;
// A prepared node. It holds no reference to the Site.
using Kernel = std::function<Result<Tensor>(Inputs)>;

// A node that is being prepared. Its shapes are static and agree with its operator; the types are
// for each kernel to check.
struct Site {
  const Graph& graph;
  const Node& node;
  tfl::Builtin builtin;
  Rounding rounding;

  template <class T>
  const T& op() const {
    return *node.as<T>();
  }
  const TensorType& type(size_t input) const { return graph.type(node.input(input)); }
  const Shape& shape(size_t input) const { return type(input).shape; }
  const TensorType& outputType() const { return graph.type(node.output()); }
  const Shape& outputShape() const { return outputType().shape; }

  // These fail unless the tensor is int8 with one scale, and has elements.
  Result<kernels::Coding> coding(size_t input) const;
  Result<kernels::Coding> outputCoding() const;
  Result<kernels::OutputStage> outputStage(Activation activation = Activation::None) const;
  // The coding of input 0, which the output must have too.
  Result<kernels::Coding> sharedCoding() const;

  // Fails unless the input is a constant.
  Result<Ints> ints(size_t input) const;

  // A kernel that makes the int8 output and has `fill` compute it.
  Kernel givingCodes(std::function<void(Inputs, kernels::MutableCodes)> fill) const;
};

kernels::Bounds boundsOf(Activation activation);
kernels::ImageSize imageSizeOf(const Shape& nhwc);
kernels::Geometry geometryOf(const Window& window, const Shape& input, const Shape& output);

}  // namespace lowerdeck::device
