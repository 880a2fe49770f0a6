#include "core/base/text.h"

#include <fmt/format.h>

namespace lowerdeck {

std::string listText(std::span<const int64_t> numbers, std::string_view separator) {
  return fmt::format("{}", fmt::join(numbers, separator));
}

std::string listText(std::span<const std::string> words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

std::string countText(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string printableText(std::string_view utf8, std::string_view kept) {
  std::string text;
  while (!utf8.empty()) {
    const auto byte = [&](size_t i) { return i < utf8.size() ? static_cast<uint8_t>(utf8[i]) : 0; };
    size_t length = 1;
    if ((byte(0) < 0x20 || byte(0) == 0x7F) && kept.find(utf8[0]) == kept.npos) {
      text += fmt::format("\\u{:04x}", byte(0));
    } else if (byte(0) == 0xC2 && byte(1) >= 0x80 && byte(1) < 0xA0) {
      text += fmt::format("\\u{:04x}", byte(1));
      length = 2;
    } else if (byte(0) == 0xEF && byte(1) == 0xBF && (byte(2) | 1) == 0xBF) {
      text += byte(2) == 0xBE ? "\\ufffe" : "\\uffff";
      length = 3;
    } else {
      text += utf8[0];
    }
    utf8.remove_prefix(length);
  }
  return text;
}

bool matchesPattern(std::string_view utf8, std::string_view pattern) {
  const auto afterCharacter = [&](size_t at) {
    ++at;
    while (at < utf8.size() && (utf8[at] & 0xC0) == 0x80) ++at;
    return at;
  };
  size_t next = 0;
  size_t afterStar = pattern.npos;
  for (size_t at = 0, starEnd = 0; at < utf8.size();) {
    const std::string_view rest = pattern.substr(next++);
    if (rest.starts_with('*')) {
      afterStar = next;
      starEnd = at;
    } else if (rest.starts_with('?')) {
      at = afterCharacter(at);
    } else if (rest.starts_with(utf8[at])) {
      ++at;
    } else if (afterStar != pattern.npos) {  // The last star takes one more character.
      next = afterStar;
      at = starEnd = afterCharacter(starEnd);
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', next) == pattern.npos;
}

std::string bytesText(int64_t bytes) {
  constexpr double kKilo = 1024;
  const double kilobytes = static_cast<double>(bytes) / kKilo;
  if (kilobytes < 1) return countText(bytes, "byte");
  if (kilobytes < 10) return fmt::format("{:.1f} KB", kilobytes);
  if (kilobytes < 1000) return fmt::format("{:.0f} KB", kilobytes);
  if (kilobytes < 1000 * kKilo) return fmt::format("{:.1f} MB", kilobytes / kKilo);
  return fmt::format("{:.2f} GB", kilobytes / kKilo / kKilo);
}

}  // namespace lowerdeck
