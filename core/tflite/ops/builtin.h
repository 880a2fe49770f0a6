#pragma once

#include <optional>
#include <string>
#include <vector>

#include <schema_generated.h>
#include "core/graph/builder.h"

namespace lowerdeck::schema {

// The one custom operator that has a struct is MediaTek's dense layer.
inline std::string nameOf(BuiltinOperator builtin) {
  return builtin == BuiltinOperator::CUSTOM ? "MTKEXT_FULLY_CONNECTED"
                                            : EnumNameBuiltinOperator(builtin);
}

}  // namespace lowerdeck::schema

// TFLite's operators. Their operands are exactly the file's, so permutations, axes, amounts and
// shapes are int32 constant inputs; their fields are the file's options.
namespace lowerdeck::tfl {

using Builtin = schema::BuiltinOperator;

inline constexpr std::string_view kPrefix = "tfl";

std::vector<Builtin> allBuiltins();  // Those that have a struct.
using schema::nameOf;

// Null for onnx.* and nn.* operators, and for an opaque one.
std::optional<Builtin> builtinOf(const Op& op);
bool isOneOf(const Node& node, std::initializer_list<Builtin> builtins);

// The input whose type chooses the kernel: 0, unless indices, a shape or the like come first.
size_t dataInputOf(Builtin builtin);

OpTraits traitsOf(Builtin builtin);

// The traits of any struct here follow from its row of the operator table and its fields.
template <class T>
  requires requires { T::kBuiltin; } || requires(const T& op) { op.builtin; }
OpTraits traitsOf(const T& op) {
  OpTraits traits;
  if constexpr (requires { op.builtin(); }) {
    traits = traitsOf(op.builtin());
  } else if constexpr (requires { T::kBuiltin; }) {
    traits = traitsOf(T::kBuiltin);
  } else {
    traits = traitsOf(op.builtin);
  }
  if constexpr (requires { op.activation; }) traits.activation = op.activation;
  if constexpr (requires { op.strides; }) traits.strides = op.strides;
  if constexpr (requires { op.dilations; }) traits.dilations = op.dilations;
  if constexpr (requires { op.padding; })
    traits.padsToSame = op.padding == decltype(op.padding)::Same;
  if constexpr (requires { op.axis; }) traits.axis = op.axis;
  if constexpr (requires { op.beta; }) traits.beta = op.beta;
  if constexpr (requires { op.adjointX; }) traits.transposesFirst = op.adjointX;
  if constexpr (requires { op.shrinkAxisMask; }) traits.dropsAxes = op.shrinkAxisMask != 0;
  return traits;
}

}  // namespace lowerdeck::tfl
