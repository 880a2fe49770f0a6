#include "core/formats/samples/text_table.h"

#include <algorithm>

namespace lowerdeck {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string_view withoutSpaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

char separatorOf(std::string_view line) {
  for (const char separator : {'\t', ';', ','}) {
    if (line.find(separator) != line.npos) return separator;
  }
  return ' ';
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

// Removes the first line from `text`, whether it ends in LF, CRLF or CR.
std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

}  // namespace

Result<std::vector<TextRow>> parseTextTable(std::string_view text) {
  if (text.find('\0') != text.npos) return fail("this is not UTF-8 text. Save it as UTF-8.");
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<TextRow> rows;
  char separator = ' ';
  for (int64_t number = 1; !text.empty(); ++number) {
    const std::string_view line = withoutSpaces(takeLine(text));
    // Excel may start a file with "sep=;".
    if (line.starts_with('#') || line.starts_with("sep=")) continue;
    if (rows.empty()) separator = separatorOf(line);
    std::vector<std::string> cells = splitCells(line, separator);
    if (!cells.empty()) rows.push_back({number, std::move(cells)});
  }
  return rows;
}

}  // namespace lowerdeck
