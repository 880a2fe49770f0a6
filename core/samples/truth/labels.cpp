#include "core/samples/truth/labels.h"

#include <algorithm>
#include <map>
#include <optional>

#include "core/base/text.h"
#include "core/samples/arrays/npy.h"
#include "core/samples/arrays/npz.h"
#include "core/samples/extension.h"
#include "core/samples/truth/label_table.h"

namespace lowerdeck {
namespace {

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

// For each row. A column that mostly holds numbers is one of numbers, with a slip in it.
Result<Labelings> labelsOfRows(const LabelTable& table, int64_t classCount) {
  std::vector<std::string> cells;
  cells.reserve(table.rows.size());
  for (const TextRow& row : table.rows) cells.push_back(row.cells[table.labels]);
  const auto isNumber = [](const std::string& cell) { return numberIn(cell).has_value(); };
  if (2 * std::ranges::count_if(cells, isNumber) < std::ssize(cells)) {
    return labelingsOfNames(cells, {cells.begin(), cells.end()}, classCount);
  }
  Ints labels;
  for (const std::string& cell : cells) {
    const std::optional<int64_t> label = asLabel(numberIn(cell));
    if (!label) {
      return fail("line {}: '{}' is not a class number from 0.", table.rows[labels.size()].line,
                  cell);
    }
    labels.push_back(*label);
  }
  const auto skips = [](int64_t label, int64_t next) { return next != label + 1; };
  if (classCount > 0 && std::ssize(labels) > classCount &&
      std::ranges::adjacent_find(labels, skips) == labels.end()) {
    return fail(
        "it only counts from {} to {}, and the model has {} classes. Add a column headed 'label'.",
        labels.front(), labels.back(), classCount);
  }
  return Labelings{{.labels = std::move(labels)}};
}

// For each sample, the row that is about it.
struct RowOrder {
  Ints rows;
  std::string reading;
};

Result<RowOrder> rowsByName(const LabelTable& table, std::span<const std::string> sampleNames) {
  const std::vector<TextRow>& rows = table.rows;
  std::multimap<std::filesystem::path, int64_t> rowsByFile;
  for (int64_t row = 0; row < std::ssize(rows); ++row) {
    rowsByFile.emplace(pathInCell(rows[row], *table.files).filename(), row);
  }
  RowOrder order;
  for (const std::string& name : sampleNames) {
    const std::filesystem::path sample = pathInCell({.cells = {name}}, 0);
    std::optional<int64_t> found;
    for (const std::filesystem::path& file : {sample.filename(), sample.stem()}) {
      for (auto [at, end] = rowsByFile.equal_range(file); at != end; ++at) {
        const int64_t row = at->second;
        if (!namesSample(pathInCell(rows[row], *table.files), sample)) continue;
        if (found && rows[*found].cells[table.labels] != rows[row].cells[table.labels]) {
          return fail("lines {} and {} give '{}' different labels.", rows[*found].line,
                      rows[row].line, name);
        }
        found = row;
      }
    }
    if (!found) return fail("no line names '{}'. Give it a label, or remove it.", name);
    order.rows.push_back(*found);
  }
  return order;
}

// Whoever listed the labels may have counted the files, or sorted their names.
std::vector<RowOrder> ordersOfListedRows(const RowOrder& listed,
                                         std::span<const std::string> sampleNames) {
  Ints counted = identityPermutation(std::ssize(sampleNames));
  std::ranges::stable_sort(counted, isNaturallyBefore,
                           [&](int64_t sample) -> std::string_view { return sampleNames[sample]; });
  return {{listed.rows, listed.reading + " for the files in alphabetical order"},
          {permuted(listed.rows, inverseOf(counted)),
           listed.reading + " for the files in the order of their numbers"}};
}

Result<std::vector<RowOrder>> rowOrdersOf(const LabelTable& table,
                                          std::span<const std::string> sampleNames) {
  if (table.files) return std::vector{TRY(rowsByName(table, sampleNames))};
  TRY(checkLabelCount(std::ssize(table.rows), std::ssize(sampleNames)));
  const RowOrder listed{identityPermutation(std::ssize(sampleNames)), "the rows as they stand"};
  std::vector<RowOrder> orders;
  if (table.indices) {
    RowOrder sorted{listed.rows, "the rows by their numbers"};
    std::ranges::sort(sorted.rows, {}, [&](int64_t row) {
      return *numberIn(table.rows[row].cells[*table.indices]);
    });
    orders = ordersOfListedRows(sorted, sampleNames);
  }
  std::ranges::copy(ordersOfListedRows(listed, sampleNames), std::back_inserter(orders));
  return orders;
}

Labelings inEachOrder(const Labelings& ofRows, const std::vector<RowOrder>& orders) {
  Labelings labelings;
  for (const auto& [rows, reading] : orders) {
    for (const Labeling& each : ofRows) {
      Labeling labeling{{}, each.classNames, reading};
      if (!each.reading.empty())
        labeling.reading += (reading.empty() ? "" : ", and ") + each.reading;
      for (const int64_t row : rows) labeling.labels.push_back(each.labels[row]);
      addLabeling(labelings, std::move(labeling));
    }
  }
  return labelings;
}

Result<Labelings> labelsFromText(std::string_view text, std::span<const std::string> sampleNames,
                                 int64_t classCount) {
  const LabelTable table = TRY(LabelTable::parse(text, sampleNames));
  const Labelings ofRows = TRY(labelsOfRows(table, classCount));
  return inEachOrder(ofRows, TRY(rowOrdersOf(table, sampleNames)));
}

Result<Tensor> labelArrayIn(const std::filesystem::path& path) {
  if (extensionOf(path) == ".npy") return readNpy(path);
  const std::vector<NamedTensor> arrays =
      TRY(readNpz(path, std::vector<std::string>{"labels", "y"}));
  if (arrays.size() == 1) return arrays[0].tensor;
  return fail("{}: it has {} arrays that could be the labels. Name just one 'labels' or 'y'.",
              path.string(), arrays.size());
}

}  // namespace

Result<Labelings> readLabels(const std::filesystem::path& path,
                             std::span<const std::string> sampleNames, int64_t classCount) {
  CHECK(!sampleNames.empty());
  if (extensionOf(path) != ".npy" && extensionOf(path) != ".npz") {
    return labelsFromText(TRY(readText(path)), sampleNames, classCount)
        .context("{}", path.string());
  }
  const int64_t count = std::ssize(sampleNames);
  const Ints labels =
      TRY(labelsFromArray(TRY(labelArrayIn(path)), count).context("{}", path.string()));
  return inEachOrder({{.labels = labels}},
                     ordersOfListedRows({identityPermutation(count), "the labels"}, sampleNames));
}

}  // namespace lowerdeck
