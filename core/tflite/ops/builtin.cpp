#include "core/tflite/ops/builtin.h"

#include "core/tflite/ops/operator_table.h"
#include "core/tflite/ops/operators.h"

namespace lowerdeck::tfl {

const OperatorRow& rowOf(Builtin builtin) {
  const auto row = std::ranges::find(kOperatorRows, builtin, &OperatorRow::builtin);
  CHECK(row != kOperatorRows.end());
  return *row;
}

std::vector<Builtin> allBuiltins() {
  std::vector<Builtin> all(kOperatorRows.size());
  std::ranges::transform(kOperatorRows, all.begin(), &OperatorRow::builtin);
  std::ranges::sort(all);
  return all;
}

OpTraits traitsOf(Builtin builtin) {
  const OperatorRow& row = rowOf(builtin);
  OpTraits traits{.kind = row.kind,
                  .scaleRule = row.scaleRule,
                  .backend = kPrefix,
                  .type = nameOf(builtin),
                  .code = static_cast<int32_t>(builtin)};
  if (row.kind == OpKind::Conv || row.kind == OpKind::Dense) traits.filters = FilterLayout{};
  if (row.kind == OpKind::DepthwiseConv) traits.filters = FilterLayout{.axis = 3};
  if (row.kind == OpKind::TransposedConv) traits.filters = FilterLayout{.data = 2, .bias = 3};
  if (builtin == Builtin::CUSTOM) traits.vendor = "MediaTek";
  traits.branches = builtin == Builtin::IF;
  return traits;
}

std::optional<Builtin> builtinOf(const Op& op) {
  const OpTraits& traits = op.traits();
  if (traits.backend != kPrefix || traits.code < 0) return std::nullopt;
  return static_cast<Builtin>(traits.code);
}

bool isOneOf(const Node& node, std::initializer_list<Builtin> builtins) {
  const std::optional<Builtin> builtin = builtinOf(node.op);
  return builtin && std::ranges::count(builtins, *builtin) > 0;
}

size_t dataInputOf(Builtin builtin) {
  if (builtin == Builtin::TRANSPOSE_CONV) return 2;
  if (builtin == Builtin::SCATTER_ND || builtin == Builtin::FILL || builtin == Builtin::SELECT)
    return 1;
  return builtin == Builtin::SELECT_V2 || builtin == Builtin::SPLIT ? 1 : 0;
}

}  // namespace lowerdeck::tfl
