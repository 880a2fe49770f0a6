#include <jemalloc/jemalloc.h>

#include <cstdint>

// The programs use jemalloc, which reads this at start. With the C library's allocator, a quarter
// of the passes' time goes into small blocks, and over half of a large model's into page faults.
// - Huge pages make one fault of 512.
// - Freed memory serves the next tensor for LOWERDECK_KEPT_MS, however large it is.
// - After that a thread gives it back to the system, even if the window is idle.
extern "C" {
// NOLINTNEXTLINE(readability-identifier-naming)
const char* malloc_conf =
    "thp:always,oversize_threshold:0,muzzy_decay_ms:0,background_thread:true,"
    "dirty_decay_ms:" LOWERDECK_KEPT_MS;
}

namespace {

// jemalloc 5.3.0 makes the main thread's arena before it takes in that threshold, so this arena
// would give each block of over 8 MB back at once.
[[maybe_unused]] const int kLiftsFirstThreshold = [] {
  size_t threshold = SIZE_MAX;
  return mallctl("arena.0.oversize_threshold", nullptr, nullptr, &threshold, sizeof threshold);
}();

}  // namespace
