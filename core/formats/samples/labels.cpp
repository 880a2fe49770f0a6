#include "core/formats/samples/labels.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "core/base/text.h"
#include "core/formats/samples/extension.h"
#include "core/formats/samples/npy.h"
#include "core/formats/samples/npz.h"
#include "core/formats/samples/picture.h"
#include "core/formats/samples/text_table.h"

namespace lowerdeck {
namespace {

constexpr std::array<std::string_view, 7> kLabelHeadings{"label",    "labels", "label_id", "class",
                                                         "class_id", "target", "y"};

std::optional<int64_t> asLabel(double number) {
  if (!(number >= 0 && number < 1e9) || number != std::floor(number)) return std::nullopt;
  return static_cast<int64_t>(number);
}

// np.savetxt writes 3 as "3.000000000000000000e+00".
std::optional<double> numberIn(const std::string& cell) {
  double number = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  if (error != std::errc() || end != cell.data() + cell.size()) return std::nullopt;
  return number;
}

Result<void> checkLabelCount(int64_t labels, int64_t samples) {
  if (labels == samples) return {};
  return fail("{} for {}. Give one label for each sample.", countText(labels, "label"),
              countText(samples, "sample"));
}

Result<Ints> labelsFromOneHot(std::span<const float> values, int64_t classes) {
  Ints labels;
  for (size_t at = 0; at < values.size(); at += classes) {
    const std::span<const float> row = values.subspan(at, classes);
    if (std::ranges::count(row, 1.0F) != 1 || std::ranges::count(row, 0.0F) != classes - 1) {
      return fail("row {} is not one-hot. Save one class number for each sample.", labels.size());
    }
    labels.push_back(std::ranges::find(row, 1.0F) - row.begin());
  }
  return labels;
}

Result<Ints> labelsFromArray(const Tensor& array, int64_t sampleCount) {
  const std::vector<float> values = array.toFloats();
  if (array.rank() == 2 && array.shape()[1] > 1 && array.size() != sampleCount) {
    TRY(checkLabelCount(array.shape()[0], sampleCount));
    return labelsFromOneHot(values, array.shape()[1]);
  }
  TRY(checkLabelCount(array.size(), sampleCount));
  Ints labels;
  for (const float value : values) {
    const std::optional<int64_t> label = asLabel(value);
    if (!label) return fail("element {} is {}, not a class number from 0.", labels.size(), value);
    labels.push_back(*label);
  }
  return labels;
}

// Without a heading for it, the label is the only cell, or the one after a name or a row number.
Result<size_t> findLabelColumn(const TextRow* header, std::span<const TextRow> rows) {
  for (const std::string_view heading : kLabelHeadings) {
    for (size_t column = 0; header && column < header->cells.size(); ++column) {
      if (lowerCase(header->cells[column]) == heading) return column;
    }
  }
  const std::vector<std::string>& first = rows.front().cells;
  if (first.size() == 1) return 0;
  const std::optional<double> start = numberIn(first[0]);
  const auto countsOn = [&](const TextRow& row) {
    return numberIn(row.cells[0]) == *start + static_cast<double>(&row - rows.data());
  };
  if (first.size() == 2 && (!start || std::ranges::all_of(rows, countsOn))) return 1;
  return fail("line {} has {} columns. Add a header that calls one of them 'label'.",
              rows.front().line, first.size());
}

Result<Ints> labelsInColumn(std::span<const TextRow> rows, size_t column, size_t width) {
  Ints labels;
  for (const TextRow& row : rows) {
    if (row.cells.size() <= column) return fail("line {} has no label.", row.line);
    if (row.cells.size() > width) {
      return fail(
          "line {} has {} columns, but the table starts with {}. Remove any title above it.",
          row.line, row.cells.size(), width);
    }
    const std::optional<int64_t> label = asLabel(numberIn(row.cells[column]).value_or(-1));
    if (!label) {
      return fail("line {}: '{}' is not a class number from 0.", row.line, row.cells[column]);
    }
    labels.push_back(*label);
  }
  return labels;
}

std::filesystem::path pathInCell(const TextRow& row, size_t column) {
  std::string cell = column < row.cells.size() ? row.cells[column] : "";
  std::ranges::replace(cell, '\\', '/');
  return cell;
}

// A row is about a sample if either path ends with the other, with or without the extension.
bool namesSample(const std::filesystem::path& written, const std::filesystem::path& sample) {
  const std::string a = "/" + written.generic_string();
  const std::string b = "/" + sample.generic_string();
  return a.ends_with(b) || b.ends_with(a) || b.ends_with(a + sample.extension().string());
}

Result<Ints> labelsByName(std::span<const TextRow> rows, size_t column, const Ints& rowLabels,
                          std::span<const std::string> sampleNames) {
  std::multimap<std::filesystem::path, size_t> rowsByFile;
  for (size_t row = 0; row < rows.size(); ++row) {
    rowsByFile.emplace(pathInCell(rows[row], column).filename(), row);
  }
  Ints labels;
  for (const std::filesystem::path sample : sampleNames) {
    std::optional<size_t> found;
    for (const std::filesystem::path& file : {sample.filename(), sample.stem()}) {
      for (auto [at, end] = rowsByFile.equal_range(file); at != end; ++at) {
        const size_t row = at->second;
        if (!namesSample(pathInCell(rows[row], column), sample)) continue;
        if (found && rowLabels[*found] != rowLabels[row]) {
          return fail("lines {} and {} give '{}' different labels.", rows[*found].line,
                      rows[row].line, sample.string());
        }
        found = row;
      }
    }
    if (!found) return fail("no line names '{}'. Give it a label, or remove it.", sample.string());
    labels.push_back(rowLabels[*found]);
  }
  return labels;
}

bool hasSampleExtension(const std::filesystem::path& path) {
  return hasPictureExtension(path) || extensionOf(path) == ".npy" || extensionOf(path) == ".npz";
}

// The column that names files, if each sample is a file and there is one.
std::optional<size_t> findNameColumn(std::span<const TextRow> rows, size_t labelColumn,
                                     std::span<const std::string> sampleNames) {
  const std::filesystem::path sample = sampleNames.front();
  if (!hasSampleExtension(sample)) return std::nullopt;
  for (size_t column = 0; column < rows.front().cells.size(); ++column) {
    const auto isName = [&](const TextRow& row) {
      const std::filesystem::path written = pathInCell(row, column);
      return hasSampleExtension(written) || namesSample(written, sample);
    };
    if (column != labelColumn && std::ranges::any_of(rows, isName)) return column;
  }
  return std::nullopt;
}

// "3, 1, 4" on one line is a label for each sample.
void spreadSingleRow(std::vector<TextRow>& table) {
  if (table.size() != 1 || !std::ranges::all_of(table[0].cells, [](const std::string& cell) {
        return numberIn(cell).has_value();
      })) {
    return;
  }
  const TextRow only = std::move(table[0]);
  table.clear();
  for (const std::string& cell : only.cells) table.push_back({only.line, {cell}});
}

// pandas heads an index and a column without names ",0".
bool isHeader(const TextRow& row) {
  const auto isWord = [](const std::string& cell) { return !numberIn(cell); };
  return std::ranges::all_of(row.cells, isWord) || row.cells == std::vector<std::string>{"", "0"};
}

Result<Ints> labelsFromText(std::string_view text, std::span<const std::string> sampleNames) {
  std::vector<TextRow> table = TRY(parseTextTable(text));
  spreadSingleRow(table);
  const bool hasHeader = !table.empty() && isHeader(table[0]);
  const std::span<const TextRow> rows = std::span(table).subspan(hasHeader ? 1 : 0);
  if (rows.empty()) return fail("it has no class numbers. Give one on each line.");

  const size_t column = TRY(findLabelColumn(hasHeader ? table.data() : nullptr, rows));
  Ints labels = TRY(labelsInColumn(rows, column, table[0].cells.size()));
  if (const std::optional<size_t> names = findNameColumn(rows, column, sampleNames)) {
    return labelsByName(rows, *names, labels, sampleNames);
  }
  TRY(checkLabelCount(std::ssize(labels), std::ssize(sampleNames)));
  return labels;
}

}  // namespace

Result<Ints> readLabels(const std::filesystem::path& path,
                        std::span<const std::string> sampleNames) {
  CHECK(!sampleNames.empty());
  if (extensionOf(path) == ".npy") {
    const Tensor array = TRY(readNpy(path));
    return labelsFromArray(array, std::ssize(sampleNames)).context("{}", path.string());
  }
  if (extensionOf(path) == ".npz") {
    const std::vector<NamedTensor> arrays =
        TRY(readNpz(path, std::vector<std::string>{"labels", "y"}));
    if (arrays.size() != 1) {
      return fail("{}: it has {} arrays that could be the labels. Name just one 'labels' or 'y'.",
                  path.string(), arrays.size());
    }
    return labelsFromArray(arrays[0].tensor, std::ssize(sampleNames)).context("{}", path.string());
  }
  const std::string text = TRY(readFile(path));
  return labelsFromText(text, sampleNames).context("{}", path.string());
}

}  // namespace lowerdeck
