#pragma once

#include <cstdint>
#include <functional>
#include <ranges>
#include <string_view>
#include <type_traits>

namespace lowerdeck {

// A hash that stands for what something was computed from. It holds within one build.
using Fingerprint = uint64_t;

// Of numbers, enumerators and ranges of them, in order.
template <class... Parts>
Fingerprint fingerprintOf(const Parts&... parts) {
  Fingerprint state = sizeof...(parts);
  const auto addBytes = [&](const void* data, size_t size) {
    constexpr uint64_t kOdd = 0x9E3779B97F4A7C15;  // 2^64 over the golden ratio
    state = (state ^ (state >> 29)) * kOdd +
            std::hash<std::string_view>()({static_cast<const char*>(data), size});
  };
  const auto add = [&]<class Part>(const Part& part) {
    if constexpr (std::is_scalar_v<Part>) {
      addBytes(&part, sizeof(part));
    } else if constexpr (std::is_scalar_v<std::ranges::range_value_t<Part>>) {
      addBytes(std::data(part), std::size(part) * sizeof(std::ranges::range_value_t<Part>));
    } else {
      for (const auto& element : part) state = fingerprintOf(state, element);
    }
  };
  (add(parts), ...);
  return state;
}

}  // namespace lowerdeck
