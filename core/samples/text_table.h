#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"

namespace lowerdeck {

struct TextRow {
  int64_t line = 0;  // From 1.
  std::vector<std::string> cells;
};

// A text file as UTF-8. A byte-order mark may say that it is UTF-16 or UTF-32. What cannot be
// decoded becomes U+FFFD. Errors start with the path.
Result<std::string> readText(const std::filesystem::path& path);

// Removes the first line from `text`, whether it ends in LF, CRLF or CR.
std::string_view takeLine(std::string_view& text);

// Splits text at tabs, semicolons, commas or spaces: the first of these that its last row has.
// Cells may be quoted. Blank rows, "#" comments and empty cells at a row's end are left out.
Result<std::vector<TextRow>> parseTextTable(std::string_view text);

// Nothing unless the whole cell is a number.
std::optional<double> numberIn(std::string_view cell);

}  // namespace lowerdeck
