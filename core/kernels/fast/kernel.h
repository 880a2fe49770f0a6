#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

// The fast kernels give what the reference kernels give, bit for bit, except for the float ones of
// loose_floats.h and winograd.h, and fusedConvolution(). They work on elements as they are stored,
// and do all that they can when they are made.
namespace lowerdeck::kernels::fast {

// Loops run in whole vectors, so this many bytes after each input may be read, and as many after
// the output and the scratch space may be overwritten.
inline constexpr int64_t kSlack = 256;
// A cache line. Buffers that start on one are faster.
inline constexpr int64_t kAlignment = 64;

// How many entries a table for 8-bit codes has. A code's bits are its index.
inline constexpr int64_t kByteCodes = 256;

inline int64_t divideRoundingUp(int64_t count, int64_t size) { return (count + size - 1) / size; }
inline int64_t roundedUp(int64_t count, int64_t size) {
  return divideRoundingUp(count, size) * size;
}
// What a buffer takes when others follow it.
inline int64_t withSlack(int64_t bytes) { return roundedUp(bytes, kAlignment) + kSlack; }

struct Buffers {
  const std::byte* const* inputs = nullptr;
  std::byte* output = nullptr;
  std::byte* scratch = nullptr;
};

// Whether the output may be in the first input's place.
enum class Overlap {
  None,
  Overwrites,  // It has that input's size.
  Copies,      // It is that input's start, which stays as it is.
};

struct Part {
  size_t input = 0;
  int64_t start = 0;  // In bytes.
};

// Several threads may run one kernel at once. An empty one stands for a case that is left to the
// reference kernels.
struct Kernel {
  std::function<void(const Buffers&)> run;
  int64_t scratchBytes = 0;
  std::vector<size_t> operands = {0};  // Which operand of its operator each input is.
  Overlap overlap = Overlap::None;
  // Its largest input that is one run of the output. That may lie in its place there already.
  std::optional<Part> part;

  explicit operator bool() const { return run != nullptr; }
};

}  // namespace lowerdeck::kernels::fast
