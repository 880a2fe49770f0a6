#include <tuple>

#include "core/project/inference.h"
#include "core/project/model_file.h"
#include "tests/fuzz/scratch_file.h"

namespace lowerdeck {
namespace {

// Tries the file as samples and as their labels.
Result<void> tryArrays(const std::filesystem::path& path) {
  static const Graph kModel = openModel("small.onnx").value();
  std::ignore = SampleSet::open({.path = "small.npy", .labels = path}, kModel);
  const SampleSet samples = TRY(SampleSet::open({path}, kModel));
  std::ignore = samples.preview(0);
  TRY(runModel(kModel, samples, {}, {.threads = 1}));
  return {};
}

}  // namespace
}  // namespace lowerdeck

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const bool isArchive = size > 0 && data[0] == 'P';
  std::ignore =
      lowerdeck::tryArrays(lowerdeck::scratchFile({data, size}, isArchive ? ".npz" : ".npy"));
  return 0;
}
