#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/samples/arrays/sample_array.h"

namespace lowerdeck {

// Whether it is an .npy, an .npz, or one of ONNX's test_data_set folders, which hold input_0.pb.
bool holdsArrays(const std::filesystem::path& path);

// The answer to pictures or an .npy for a model with several inputs.
Failure needsAnNpz(std::span<const InputSlot> ports);

// The samples in one such file or folder, for all inputs of a model.
struct ArraySamples {
  // Errors start with the path.
  static Result<ArraySamples> open(const std::filesystem::path& path,
                                   std::span<const InputSlot> ports);

  // One tensor for each port, in its axis order but of any element type.
  Result<std::vector<Tensor>> sample(int64_t index) const;

  std::vector<SampleArray> arrays;  // One for each port.
  int64_t count = 1;
  std::vector<std::string> notes;
};

}  // namespace lowerdeck
