#include <tuple>

#include "tests/fuzz/model_trial.h"
#include "tests/fuzz/scratch_file.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace lowerdeck;
  Result<Recipe> recipe = readRecipe(scratchFile({data, size}, ".json"));
  if (!recipe) return 0;
  // A path that was made up must not send the fuzzer through the machine's folders.
  recipe->model = "small.onnx";
  recipe->calibration = "small.npy";
  std::ignore = tryModel(*recipe);
  return 0;
}
