#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/samples/text_table.h"

namespace lowerdeck {

// The rows of a table that hold labels, and what its columns are.
struct LabelTable {
  // Passes over a title and empty columns. It has at least one row, each with a label.
  static Result<LabelTable> parse(std::string_view text, std::span<const std::string> sampleNames);

  std::vector<TextRow> rows;
  size_t labels = 0;
  std::optional<size_t> files;    // Names the samples.
  std::optional<size_t> indices;  // Numbers the rows, each differently.
};

// With "/" between folders. Empty if the row is too short.
std::filesystem::path pathInCell(const TextRow& row, size_t column);
// Whether either path ends with the other, with or without the extension.
bool namesSample(const std::filesystem::path& written, const std::filesystem::path& sample);

}  // namespace lowerdeck
