#pragma once

#include <optional>

#include "core/ops/tfl/builtin.h"

namespace lowerdeck::device {

// Where a convolution or dense layer keeps its operands.
struct FilterLayout {
  static constexpr size_t kFilters = 1;
  size_t data = 0;
  size_t bias = 2;
  int64_t axis = 0;  // The filters' axis that counts output channels.
};

// Nothing for other operators.
std::optional<FilterLayout> filterLayoutOf(const Op& op);

}  // namespace lowerdeck::device
