#include "core/board/dump_reader.h"

#include <algorithm>
#include <map>
#include <optional>

#include "core/base/text.h"
#include "core/board/c_text.h"
#include "core/project/inference.h"
#include "core/samples/arrays/npy.h"
#include "core/samples/arrays/npz.h"
#include "core/samples/extension.h"
#include "core/tensor/element_gap.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"

namespace lowerdeck {
namespace {

// Finds the inputs and results of a model by the names that a dump may give them.
class DumpNames {
 public:
  explicit DumpNames(const Graph& model) {
    const WantedValues values = wantedValues(model, /*allTensors=*/true);
    for (size_t i = 0; i < values.ids.size(); ++i) {
      const ValueId id = values.ids[i];
      exact_[values.names[i]] = id;
      const auto [entry, isNew] = loose_.try_emplace(cIdentifierOf(values.names[i]), id);
      if (!isNew && entry->second != id) entry->second = ValueId::None;
    }
    for (const ValueId id : values.ids) {
      loose_.try_emplace(fmt::format("{}", static_cast<int>(id)), id);
      loose_.try_emplace(fmt::format("tensor_{}", static_cast<int>(id)), id);
    }
    loose_.erase("");
  }

  // None if no tensor, or more than one, goes by any of these.
  ValueId find(const std::vector<std::string>& names) const {
    for (const std::string& name : names) {
      if (exact_.contains(name)) return exact_.at(name);
    }
    for (const std::string& name : names) {
      if (loose_.contains(cIdentifierOf(name))) return loose_.at(cIdentifierOf(name));
    }
    return ValueId::None;
  }

 private:
  std::map<std::string, ValueId> exact_;
  std::map<std::string, ValueId> loose_;
};

Result<Tensor> inModelType(const Tensor& given, const TensorType& type) {
  if (given.element() == type.element) return given;
  if (!isNumeric(given.element()))
    return fail("it holds {}, not numbers.", nameOf(given.element()));
  if (isFloat(type.element) && isFloat(given.element())) return cast(given, type.element);
  if (type.quant && isFloat(given.element())) {
    // np.loadtxt gives codes as floats. Real values would lie on the tensor's grid.
    const Tensor codes = cast(given, type.element);
    const Tensor reals = cast(given, ElementType::Float32);
    Tensor quantized = quantize(reals, type.element, *type.quant);
    const bool areWhole = sameBytes(cast(codes, given.element()), given);
    const bool areOnTheGrid = sameBytes(dequantize(quantized, *type.quant), reals);
    return areWhole && !areOnTheGrid ? codes : quantized;
  }
  // Bytes are often saved without their sign.
  if (sizeOf(given.element()) == 1 && sizeOf(type.element) == 1) {
    Tensor codes(type.element, given.shape());
    std::ranges::copy(given.bytes(), codes.mutableBytes().begin());
    return codes;
  }
  Tensor converted = cast(given, type.element);
  if (!isFloat(type.element) && sameBytes(cast(converted, given.element()), given))
    return converted;
  return fail("it holds {} values, but the tensor is {}.", nameOf(given.element()), typeText(type));
}

Result<Tensor> readRawTensor(const std::filesystem::path& path, const TensorType& type) {
  const SharedBytes file = TRY(snapshotFile(path));
  const int64_t bytes = elementCount(type.shape) * sizeOf(type.element);
  if (file.bytes.empty() || bytes == 0 || std::ssize(file.bytes) % bytes != 0) {
    return fail("{}: it has {}, but its tensor, {}, takes {}.", path.string(),
                countText(std::ssize(file.bytes), "byte"), typeText(type), bytes);
  }
  return Tensor(type.element, {std::ssize(file.bytes) / sizeOf(type.element)}, file);
}

// Flat, or with the tensor's axes at its end: a channel-first array of the same size is refused.
bool isLaidOutAs(Shape given, Shape shape) {
  std::erase(given, 1);
  std::erase(shape, 1);
  const bool isFlat = given.size() < 2 || (given.size() == 2 && given[1] == elementCount(shape));
  return isFlat ||
         (given.size() >= shape.size() && std::equal(shape.rbegin(), shape.rend(), given.rbegin()));
}

class DumpReader {
 public:
  explicit DumpReader(const Graph& model) : model_(model), names_(model) {}

  Result<BoardDump> read(const std::filesystem::path& path) && {
    std::error_code error;
    if (is_directory(path, error)) {
      TRY(readFolder(path));
    } else if (extensionOf(path) == ".npz") {
      for (const auto& [name, tensor] : TRY(readNpz(path))) {
        const ValueId id = find({name});
        if (id != ValueId::None)
          TRY(add(id, tensor).context("{}: array '{}'", path.string(), name));
      }
    } else {
      TRY(snapshotFile(path));
      TRY(readTensorFile(path, path.filename()));
    }
    if (dump_.tensors.empty()) {
      return fail("{}: nothing in it is named after a tensor of the model, such as '{}'.{}",
                  path.string(), model_.outputs().at(0).name,
                  unused_.empty() ? "" : " It has " + unusedText() + ".");
    }
    if (!unused_.empty()) {
      dump_.notes.push_back(
          fmt::format("{}: skipped, since no single input or result has the name: {}.",
                      path.string(), unusedText()));
    }
    return std::move(dump_);
  }

 private:
  ValueId find(const std::vector<std::string>& names) {
    const ValueId id = names_.find(names);
    if (id == ValueId::None) unused_.push_back("'" + names.front() + "'");
    return id;
  }

  std::string unusedText() const {
    constexpr size_t kMostNamed = 3;
    const size_t named = std::min(unused_.size(), kMostNamed);
    const std::string text = listText(std::span(unused_).first(named));
    return named == unused_.size() ? text
                                   : fmt::format("{} and {} more", text, unused_.size() - named);
  }

  Result<void> readFolder(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    std::error_code error;
    for (std::filesystem::recursive_directory_iterator entry(folder, error), end;
         !error && entry != end; entry.increment(error)) {
      std::error_code ignored;
      if (entry->is_regular_file(ignored)) files.push_back(entry->path());
    }
    if (error) return fail("{}: cannot read it: {}.", folder.string(), error.message());
    std::ranges::sort(files);
    for (const auto& file : files) TRY(readTensorFile(file, file.lexically_relative(folder)));
    return {};
  }

  // A "/" in a tensor's name may have become a folder, and a "." need not start an extension.
  Result<void> readTensorFile(const std::filesystem::path& path,
                              const std::filesystem::path& name) {
    const ValueId id =
        find({name.string(), std::filesystem::path(name).replace_extension().string()});
    if (id == ValueId::None) return {};
    const Tensor tensor =
        TRY(extensionOf(path) == ".npy" ? readNpy(path) : readRawTensor(path, model_.type(id)));
    return add(id, tensor).context("{}", path.string());
  }

  Result<void> add(ValueId id, const Tensor& given) {
    const Value& value = model_.value(id);
    const int64_t size = elementCount(value.type.shape);
    if (size == 0) return {};
    if (given.size() == 0 || given.size() % size != 0 ||
        !isLaidOutAs(given.shape(), value.type.shape)) {
      return fail("it is {}, but tensor '{}' is {}.", shapeText(given.shape()), value.name,
                  shapeText(value.type.shape));
    }
    const int64_t runs = given.size() / size;
    if (!dump_.tensors.empty() && runs != dump_.runCount) {
      return fail("it holds {} of '{}', {}, but the tensors before it hold {}.",
                  countText(runs, "run"), value.name, typeText(value.type), dump_.runCount);
    }
    if (dump_.tensors.contains(id)) return fail("tensor '{}' is in the dump twice.", value.name);
    dump_.runCount = runs;
    const Tensor all = TRY(inModelType(given, value.type)).reshaped({runs, size});
    for (int64_t run = 0; run < runs; ++run) {
      dump_.tensors[id].push_back(sliceAxis(all, 0, run, 1).reshaped(value.type.shape));
    }
    return {};
  }

  const Graph& model_;
  DumpNames names_;
  BoardDump dump_;
  std::vector<std::string> unused_;
};

}  // namespace

Result<BoardDump> readBoardDump(const std::filesystem::path& path, const Graph& model) {
  return DumpReader(model).read(path);
}

}  // namespace lowerdeck
