#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"

namespace lowerdeck {

struct TextRow {
  int64_t line = 0;  // From 1.
  std::vector<std::string> cells;
};

// Splits UTF-8 text at tabs, semicolons, commas or spaces: the first of these that its first row
// has. Cells may be quoted. Blank rows, "#" comments and empty cells at a row's end are left out.
Result<std::vector<TextRow>> parseTextTable(std::string_view text);

}  // namespace lowerdeck
