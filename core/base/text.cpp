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
