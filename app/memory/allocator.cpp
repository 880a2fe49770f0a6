// The programs use jemalloc, which reads this at start. With the C library's allocator, a quarter
// of the passes' time goes into small blocks, and over half of a large model's into page faults.
// - Huge pages make one fault of 512.
// - Freed memory serves the next tensor for a second, however large it is. Keeping it for ten
//   seconds saves up to a tenth of the time, but adds half to the peak of a 1 GB model.
// - After that a thread gives it back to the system, even if the window is idle.
extern "C" {
// NOLINTNEXTLINE(readability-identifier-naming)
const char* malloc_conf =
    "thp:always,oversize_threshold:0,dirty_decay_ms:1000,muzzy_decay_ms:0,background_thread:true";
}
