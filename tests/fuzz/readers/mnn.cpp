#include <tuple>

#include "tests/fuzz/model_trial.h"
#include "tests/fuzz/scratch_file.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  lowerdeck::Recipe recipe{.model = lowerdeck::scratchFile({data, size}, ".mnn")};
  std::ignore = lowerdeck::tryModel(recipe);
  recipe.passes.target = lowerdeck::targetNamed("mnn");
  std::ignore = lowerdeck::tryModel(recipe);
  return 0;
}
