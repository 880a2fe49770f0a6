#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/task.h"
#include "core/samples/truth/labeling.h"

namespace lowerdeck {

// Arrays are .npy, .npz or ONNX's test_data_set folders.
enum class SampleKind { Pictures, Arrays, Sound };
// By its name. Nothing if it holds no samples.
std::optional<SampleKind> sampleKindOf(const std::filesystem::path& path);

struct SampleFolder {
  SampleKind kind = SampleKind::Pictures;
  std::vector<std::string> names;  // Relative to the folder, with "/"; sorted, never empty.
  Labelings labelings;             // By class folders, with a label for each name.
  std::vector<std::string> notes;
};

// Finds samples at any depth: those of the preferred kind, or of another if there are none.
// `labelFile` is no sample, nor is anything in it. `classCount` is the model's, or 0.
Result<SampleFolder> listSamples(const std::filesystem::path& folder, SampleKind preferred,
                                 const std::filesystem::path& labelFile, int64_t classCount,
                                 const Task& task);

}  // namespace lowerdeck
