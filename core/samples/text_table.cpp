#include "core/samples/text_table.h"

#include <algorithm>
#include <charconv>

#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include "core/base/files.h"

namespace lowerdeck {
namespace {

std::string_view withoutSpaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::vector<std::string> splitCells(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += c;
    }
  }
  for (std::string& cell : cells) cell = std::string(withoutSpaces(cell));
  if (separator == ' ') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

// Words with no number and no file among them are one cell: the name of a class.
char separatorOf(std::string_view line) {
  for (const char separator : {'\t', ';', ','}) {
    if (line.find(separator) != line.npos) return separator;
  }
  const auto standsAlone = [](const std::string& word) {
    return numberIn(word) || std::filesystem::path(word).extension().string().size() > 1;
  };
  return std::ranges::any_of(splitCells(line, ' '), standsAlone) ? ' ' : '\n';
}

}  // namespace

Result<std::string> readText(const std::filesystem::path& path) {
  const std::string bytes = TRY(readFile(path));
  if (bytes.size() > INT32_MAX) return fail("{}: a text file has at most 2 GB.", path.string());
  const auto size = static_cast<int32_t>(bytes.size());
  int32_t mark = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);
  std::string text;
  return icu::UnicodeString(bytes.data() + mark, size - mark, encoding).toUTF8String(text);
}

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

Result<std::vector<TextRow>> parseTextTable(std::string_view text) {
  if (text.find('\0') != text.npos) return fail("this is not text. Save it as UTF-8.");
  std::vector<std::pair<int64_t, std::string_view>> lines;
  for (int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = withoutSpaces(takeLine(text));
    // Excel may start a file with "sep=;".
    if (line.starts_with('#') || line.starts_with("sep=")) continue;
    if (line.find_first_not_of("\t;, ") != line.npos) lines.emplace_back(number, line);
  }
  std::vector<TextRow> rows;
  if (lines.empty()) return rows;
  const char separator = separatorOf(lines.back().second);
  for (const auto& [number, line] : lines) {
    std::vector<std::string> cells = splitCells(line, separator);
    if (!cells.empty()) rows.push_back({number, std::move(cells)});
  }
  return rows;
}

// np.savetxt writes 3 as "3.000000000000000000e+00".
std::optional<double> numberIn(std::string_view cell) {
  double number = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  if (error != std::errc() || end != cell.data() + cell.size()) return std::nullopt;
  return number;
}

}  // namespace lowerdeck
