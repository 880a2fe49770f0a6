#include "core/samples/arrays/array_samples.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/onnx/tensor_file.h"
#include "core/samples/arrays/npy.h"
#include "core/samples/arrays/npz.h"
#include "core/samples/extension.h"

namespace lowerdeck {
namespace {

std::string quotedNames(const auto& things) {
  std::vector<std::string> names;
  names.reserve(things.size());
  for (const auto& thing : things) names.push_back("'" + thing.name + "'");
  return names.empty() ? "none" : listText(names);
}

std::filesystem::path testInputPath(const std::filesystem::path& folder, size_t index) {
  return folder / fmt::format("input_{}.pb", index);
}

bool isTestData(const std::filesystem::path& path, size_t index = 0) {
  std::error_code ignored;
  return exists(testInputPath(path, index), ignored);
}

// Old test data leaves its tensors unnamed, and then their order tells the inputs apart.
Result<std::vector<NamedArray>> openTestData(const std::filesystem::path& folder,
                                             std::span<const InputSlot> ports) {
  std::vector<NamedArray> arrays;
  for (size_t index = 0; isTestData(folder, index); ++index) {
    auto [name, tensor] = TRY(readOnnxTensor(testInputPath(folder, index)));
    if (name.empty() && index < ports.size()) name = ports[index].name;
    const auto owner = std::make_shared<const Tensor>(std::move(tensor));
    arrays.push_back(
        {name, {owner->element(), owner->shape(), ByteSource(SharedBytes{owner, owner->bytes()})}});
  }
  return arrays;
}

Result<std::vector<NamedArray>> openNamedArrays(const std::filesystem::path& path,
                                                std::span<const InputSlot> ports) {
  if (isTestData(path)) return openTestData(path, ports);
  if (extensionOf(path) == ".npz") {
    std::vector<std::string> names;
    names.reserve(ports.size());
    for (const InputSlot& slot : ports) names.push_back(slot.name);
    return openNpz(path, names);
  }
  StoredArray array = TRY(openNpy(path));
  if (ports.size() > 1) return fail("{}: {}", path.string(), needsAnNpz(ports).value().message);
  return std::vector<NamedArray>{{ports[0].name, std::move(array)}};
}

Result<ArraySamples> fitToPorts(const std::vector<NamedArray>& given,
                                std::span<const InputSlot> ports) {
  ArraySamples samples;
  for (const InputSlot& slot : ports) {
    const auto found = ports.size() == 1 && given.size() == 1
                           ? given.begin()
                           : std::ranges::find(given, slot.name, &NamedArray::name);
    if (found == given.end()) {
      return fail("no array is named after input '{}'; it has {}. Key the arrays by input name.",
                  slot.name, quotedNames(given));
    }
    SampleArray array = TRY(SampleArray::fit(found->array, slot));
    samples.count = std::max(samples.count, array.count());
    samples.arrays.push_back(std::move(array));
  }
  for (size_t input = 0; input < ports.size(); ++input) {
    const SampleArray& array = samples.arrays[input];
    if (array.count() == samples.count) continue;
    if (array.stacked) {
      return fail("input '{}' has {}, but another has {}. Give each the same number.",
                  ports[input].name, countText(array.count(), "sample"), samples.count);
    }
    samples.notes.push_back(
        fmt::format("the one value of input '{}' serves every sample.", ports[input].name));
  }
  return samples;
}

}  // namespace

Failure needsAnNpz(std::span<const InputSlot> ports) {
  return fail(
      "the model has the inputs {}. Give an .npz with an array of each name, or a folder with a "
      "folder of each name.",
      quotedNames(ports));
}

bool holdsArrays(const std::filesystem::path& path) {
  return extensionOf(path) == ".npy" || extensionOf(path) == ".npz" || isTestData(path);
}

Result<ArraySamples> ArraySamples::open(const std::filesystem::path& path,
                                        std::span<const InputSlot> ports) {
  return fitToPorts(TRY(openNamedArrays(path, ports)), ports).context("{}", path.string());
}

Result<std::vector<Tensor>> ArraySamples::sample(int64_t index) const {
  std::vector<Tensor> inputs;
  inputs.reserve(arrays.size());
  for (const SampleArray& array : arrays) {
    inputs.push_back(TRY(array.sample(array.stacked ? index : 0)));
  }
  return inputs;
}

}  // namespace lowerdeck
