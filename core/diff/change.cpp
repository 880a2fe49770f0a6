#include "core/diff/change.h"

#include <array>

namespace lowerdeck {

std::string_view nameOf(Change::Kind kind) {
  constexpr std::array kNames{"operator", "attribute", "constant", "type", "wiring"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string changeText(const Change& change) {
  const auto orNone = [](const std::string& text) { return text.empty() ? "none" : text; };
  if (change.first == change.second) return fmt::format("{}: {}", change.name, change.detail);
  return fmt::format("{}: {} → {}{}{}", change.name, orNone(change.first), orNone(change.second),
                     change.detail.empty() ? "" : "; ", change.detail);
}

}  // namespace lowerdeck
