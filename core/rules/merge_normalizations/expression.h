#pragma once

#include <optional>
#include <string_view>

#include "core/graph/patch_builder.h"

namespace lowerdeck {

// Reading arithmetic that an exporter wrote out, whatever order it chose for the operands.
// Each function takes the value that the expression gives, which may be ValueId::None.

// coefficient * factors[0] * factors[1] ...
struct Product {
  double coefficient = 1;
  ValueIds factors;
};
// Goes through Mul, Div by a number and Pow by 2 or 3, but not into values that others read too.
Product productOf(const Graph& graph, ValueId value);

// The input of a node of this type, or ValueId::None.
ValueId argumentOf(const Graph& graph, ValueId value, std::string_view type);

// term + number
struct Shifted {
  ValueId term = ValueId::None;
  float number = 0;
};
Shifted shiftedOf(const Graph& graph, ValueId value);

// For a patch that replaces the expression from `x` to `last`: relies on the nodes of it that stay,
// because something else reads them.
void relyOnWhatStays(const Graph& graph, PatchBuilder& patch, const Node& last, ValueId x);

// Whether a constant from a file is this one, allowing for five printed digits.
bool isAbout(double number, double exact);

}  // namespace lowerdeck
