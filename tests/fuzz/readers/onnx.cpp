#include <tuple>

#include "tests/fuzz/model_trial.h"
#include "tests/fuzz/scratch_file.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::ignore = lowerdeck::tryModel({.model = lowerdeck::scratchFile({data, size}, ".onnx")});
  return 0;
}
