#include "core/samples/truth/label_table.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/samples/extension.h"
#include "core/samples/pictures/picture.h"
#include "core/samples/truth/labeling.h"

namespace lowerdeck {
namespace {

using Headings = std::span<const std::string_view>;
constexpr std::array<std::string_view, 10> kLabelHeadings{
    "label",  "labels", "label_id",   "class",      "class_id",
    "target", "y",      "class_name", "label_name", "category"};
constexpr std::array<std::string_view, 8> kIndexHeadings{"index",  "idx", "id", "row",
                                                         "sample", "no",  "",   "unnamed: 0"};
constexpr size_t kMostRowsAbove = 6;  // A title, some remarks and the header.

std::optional<size_t> columnHeaded(const TextRow& header, Headings headings) {
  for (const std::string_view heading : headings) {
    const auto found = std::ranges::find(header.cells, heading, lowerCase);
    if (found != header.cells.end()) return found - header.cells.begin();
  }
  return std::nullopt;
}

bool hasSampleExtension(const std::filesystem::path& path) {
  return hasPictureExtension(path) || extensionOf(path) == ".npy" || extensionOf(path) == ".npz";
}

// "3, 1, 4" on one line is a label for each sample.
void spreadSingleRow(std::vector<TextRow>& table, size_t sampleCount) {
  if (table.size() != 1) return;
  const std::vector<std::string>& cells = table[0].cells;
  if (!std::ranges::all_of(cells, [](const auto& cell) { return numberIn(cell).has_value(); }) &&
      (cells.size() != sampleCount || std::ranges::any_of(cells, hasSampleExtension))) {
    return;
  }
  const TextRow only = std::move(table[0]);
  table.clear();
  for (const std::string& cell : only.cells) table.push_back({only.line, {cell}});
}

// The rows above the data are those that lack the numbers and files of the last one. Among nothing
// but words, only a heading or the number of samples tells them.
size_t firstDataRow(std::span<const TextRow> table, size_t sampleCount) {
  const auto kindOf = [](const TextRow& row, size_t column) {
    if (column >= row.cells.size()) return 0;
    return numberIn(row.cells[column]) ? 1 : hasSampleExtension(row.cells[column]) ? 2 : 0;
  };
  const TextRow& last = table.back();
  const auto isLikeLast = [&](const TextRow& row) {
    for (size_t column = 0; column < last.cells.size(); ++column) {
      if (kindOf(last, column) != 0 && kindOf(row, column) != kindOf(last, column)) return false;
    }
    return true;
  };
  const size_t first = std::ranges::find_if(table, isLikeLast) - table.begin();
  if (first > 0) return first <= kMostRowsAbove ? first : 0;
  for (size_t row = 0; table.size() != sampleCount && row < std::min(kMostRowsAbove, table.size());
       ++row) {
    if (columnHeaded(table[row], kLabelHeadings) &&
        (row == 0 || table.size() == sampleCount + row + 1)) {
      return row + 1;
    }
  }
  const bool hasOneMore = table.size() == sampleCount + 1 && !numberIn(table[0].cells[0]);
  return hasOneMore ? 1 : 0;
}

// The columns that some row has something in.
std::vector<size_t> filledColumns(std::span<const TextRow> rows) {
  std::set<size_t> filled;
  for (const TextRow& row : rows) {
    for (size_t column = 0; column < row.cells.size(); ++column) {
      if (!row.cells[column].empty()) filled.insert(column);
    }
  }
  return {filled.begin(), filled.end()};
}

bool numbersEachRow(std::span<const TextRow> rows, size_t column, bool withoutGaps) {
  std::set<int64_t> numbers;
  for (const TextRow& row : rows) {
    const auto number = asLabel(numberIn(column < row.cells.size() ? row.cells[column] : ""));
    if (!number || !numbers.insert(*number).second) return false;
  }
  return !withoutGaps || *numbers.rbegin() - *numbers.begin() + 1 == std::ssize(rows);
}

std::optional<size_t> findFileColumn(std::span<const TextRow> rows, std::span<const size_t> columns,
                                     const std::filesystem::path& sample) {
  if (!hasSampleExtension(sample)) return std::nullopt;
  for (const size_t column : columns) {
    const auto isName = [&](const TextRow& row) {
      const std::filesystem::path written = pathInCell(row, column);
      return hasSampleExtension(written) || namesSample(written, sample);
    };
    if (std::ranges::any_of(rows, isName)) return column;
  }
  return std::nullopt;
}

// Without a heading for it, the label is the only cell, or the one beside a name or a row number.
Result<size_t> findLabelColumn(const TextRow& header, std::span<const TextRow> rows,
                               std::span<const size_t> columns) {
  if (const std::optional<size_t> headed = columnHeaded(header, kLabelHeadings)) return *headed;
  const auto holdsFiles = [&](size_t column) {
    return hasSampleExtension(pathInCell(rows.front(), column));
  };
  const bool isPair =
      columns.size() == 2 && (!numberIn(pathInCell(rows.front(), columns[0]).string()) ||
                              numbersEachRow(rows, columns[0], /*withoutGaps=*/true));
  if (columns.size() > 1 && !isPair) {
    return fail("line {} has {} columns. Add a header that calls one of them 'label'.",
                rows.front().line, columns.size());
  }
  const size_t column = columns.back();
  const bool isHeadedIndex = column == columnHeaded(header, kIndexHeadings) &&
                             numbersEachRow(rows, column, /*withoutGaps=*/false);
  if (isHeadedIndex || holdsFiles(column)) {
    return fail("it only {} the samples. Add a column headed 'label'.",
                isHeadedIndex ? "numbers" : "names");
  }
  return column;
}

}  // namespace

Result<LabelTable> LabelTable::parse(std::string_view text,
                                     std::span<const std::string> sampleNames) {
  std::vector<TextRow> all = TRY(parseTextTable(text));
  spreadSingleRow(all, sampleNames.size());
  const size_t first = all.empty() ? 0 : firstDataRow(all, sampleNames.size());
  LabelTable table{.rows = {all.begin() + static_cast<int64_t>(first), all.end()}};
  if (table.rows.empty()) return fail("it has no class numbers. Give one on each line.");

  const TextRow header = first > 0 ? all[first - 1] : TextRow();
  std::vector<size_t> columns = filledColumns(table.rows);
  table.labels = TRY(findLabelColumn(header, table.rows, columns));
  for (const TextRow& row : table.rows) {
    if (pathInCell(row, table.labels).empty()) return fail("line {} has no label.", row.line);
  }
  std::erase(columns, table.labels);
  table.files = findFileColumn(table.rows, columns, sampleNames.front());
  const std::optional<size_t> headed = columnHeaded(header, kIndexHeadings);
  for (const size_t column : columns) {
    if (!table.indices && numbersEachRow(table.rows, column, /*withoutGaps=*/column != headed)) {
      table.indices = column;
    }
  }
  return table;
}

std::filesystem::path pathInCell(const TextRow& row, size_t column) {
  std::string cell = column < row.cells.size() ? row.cells[column] : "";
  std::ranges::replace(cell, '\\', '/');
  return cell;
}

bool namesSample(const std::filesystem::path& written, const std::filesystem::path& sample) {
  const std::string a = fmt::format("/{}", written.generic_string());
  const std::string b = fmt::format("/{}", sample.generic_string());
  return a.ends_with(b) || b.ends_with(a) || b.ends_with(a + sample.extension().string());
}

}  // namespace lowerdeck
