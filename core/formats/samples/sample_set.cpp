#include "core/formats/samples/sample_set.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/samples/extension.h"
#include "core/formats/samples/labels.h"
#include "core/formats/samples/npy.h"
#include "core/formats/samples/npz.h"
#include "core/formats/samples/picture_folder.h"
#include "core/formats/samples/picture_layout.h"
#include "core/formats/samples/sample_array.h"

namespace lowerdeck {
namespace {

std::vector<std::string> namesIn(const auto& things) {
  std::vector<std::string> names;
  names.reserve(things.size());
  for (const auto& thing : things) names.push_back("'" + thing.name + "'");
  return names;
}

Picture asRgb(Picture picture) {
  if (picture.channels == 3) return picture;
  Picture rgb{picture.width, picture.height, 3};
  for (const uint8_t grey : picture.pixels) rgb.pixels.insert(rgb.pixels.end(), 3, grey);
  return rgb;
}

// A file that cannot be read gives some fingerprint, and an error when it is loaded.
Fingerprint fileFingerprint(const std::filesystem::path& path) {
  std::error_code ignored;
  return fingerprintOf(absolute(path, ignored).native(), file_size(path, ignored),
                       last_write_time(path, ignored).time_since_epoch().count());
}

}  // namespace

struct SampleSet::State {
  SampleSource source;
  std::vector<InputSlot> ports;
  Result<PictureLayout> layout;  // Of the first input.
  std::vector<std::string> names;
  std::filesystem::path folder;     // Of pictures, whose names are relative to it.
  std::vector<SampleArray> arrays;  // One for each input; empty for pictures.
  Ints rows;                        // Of the arrays, for each sample of a subset; else empty.
  Ints labels;
  std::vector<std::string> classNames;
  std::vector<std::string> notes;
  Fingerprint opened = 0;  // Of the path, when its arrays were read.

  int64_t rowOf(int64_t index) const { return rows.empty() ? index : rows[index]; }

  void note(const std::string& text) { notes.push_back(source.path.string() + ": " + text); }

  Result<void> openPath(const Task& task) {
    const std::filesystem::path& path = source.path;
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (error) return fail("{}: {}.", path.string(), error.message());
    if (is_directory(status) || hasPictureExtension(path)) {
      return openPictures(is_directory(status), task).context("{}", path.string());
    }
    std::vector<NamedArray> given;
    if (extensionOf(path) == ".npz") {
      std::vector<std::string> inputNames;
      inputNames.reserve(ports.size());
      for (const InputSlot& slot : ports) inputNames.push_back(slot.name);
      given = TRY(openNpz(path, inputNames));
    } else if (extensionOf(path) == ".npy") {
      StoredArray array = TRY(openNpy(path));
      given.push_back({ports[0].name, std::move(array)});
    } else {
      return fail("{}: samples are a folder of pictures, an .npy or an .npz.", path.string());
    }
    return openArrays(given).context("{}", path.string());
  }

  Result<void> openPictures(bool isFolder, const Task& task) {
    if (ports.size() > 1) return needsAnNpz();
    if (!layout) return Failure(layout.error());
    TRY(layout->check(source.preprocessing));
    if (!isFolder) {
      folder = source.path.parent_path();
      names = {source.path.filename().string()};
      return {};
    }
    folder = source.path;
    PictureFolder listed = TRY(listPictures(folder, task));
    names = std::move(listed.names);
    labels = std::move(listed.labels);
    classNames = std::move(listed.classNames);
    for (const std::string& text : listed.notes) note(text);
    return {};
  }

  Failure needsAnNpz() const {
    return fail("the model has the inputs {}. Give an .npz with an array of each name.",
                listText(namesIn(ports)));
  }

  Result<const NamedArray*> arrayFor(const InputSlot& slot,
                                     const std::vector<NamedArray>& given) const {
    if (ports.size() == 1 && given.size() == 1) return given.data();
    const auto found = std::ranges::find(given, slot.name, &NamedArray::name);
    if (found != given.end()) return &*found;
    if (extensionOf(source.path) == ".npy") return needsAnNpz();
    return fail("no array is named after input '{}'; it has {}. Key the arrays by input name.",
                slot.name, given.empty() ? "none" : listText(namesIn(given)));
  }

  Result<void> openArrays(const std::vector<NamedArray>& given) {
    int64_t count = 1;
    for (const InputSlot& slot : ports) {
      const NamedArray* named = TRY(arrayFor(slot, given));
      SampleArray array = TRY(SampleArray::fit(named->array, slot));
      count = std::max(count, array.count());
      arrays.push_back(std::move(array));
    }
    for (size_t input = 0; input < ports.size(); ++input) {
      if (arrays[input].count() == count) continue;
      if (arrays[input].stacked) {
        return fail("input '{}' has {}, but another has {}. Give each the same number.",
                    ports[input].name, countText(arrays[input].count(), "sample"), count);
      }
      note(fmt::format("the one value of input '{}' serves every sample.", ports[input].name));
    }
    for (int64_t index = 0; index < count; ++index) {
      names.push_back(fmt::format("{}[{}]", source.path.filename().string(), index));
    }
    if (source.preprocessing != Preprocessing()) {
      note("arrays are taken as they are; mean, std and the like apply only to pictures.");
    }
    return {};
  }

  // In the port's axis order, but of any element type.
  Result<Tensor> read(size_t input, int64_t index) const {
    if (!arrays.empty()) return arrays[input].sample(arrays[input].stacked ? rowOf(index) : 0);
    const Picture picture = TRY(layout->read(folder / names[index], source.preprocessing));
    return layout->toTensor(picture, source.preprocessing);
  }
};

Result<SampleSet> SampleSet::open(const SampleSource& source, const Graph& graph,
                                  const Task& task) {
  if (graph.inputs().empty()) return fail("{}: the model has no inputs.", source.path.string());
  auto state = std::make_shared<State>();
  state->source = source;
  for (const Port& port : graph.inputs()) state->ports.emplace_back(graph, port);
  state->layout = PictureLayout::of(state->ports[0], graph.info().format);
  state->opened = fileFingerprint(source.path);
  TRY(state->openPath(task));
  if (!source.labels.empty()) {
    Ints labels = TRY(readLabels(source.labels, state->names));
    if (labels != state->labels) state->classNames.clear();
    state->labels = std::move(labels);
    if (state->arrays.empty() && areNumberedOutOfOrder(state->names)) {
      state->note(
          "pictures are in alphabetical order, so 10 comes before 2. Unless the labels name "
          "their pictures, they must be in that order too.");
    }
  }
  SampleSet samples;
  samples.state_ = std::move(state);
  return samples;
}

SampleSet SampleSet::subset(const Ints& indices) const {
  CHECK(!indices.empty());
  auto state = std::make_shared<State>(*state_);
  state->names.clear();
  state->labels.clear();
  state->rows.clear();
  for (const int64_t index : indices) {
    state->names.push_back(name(index));
    state->rows.push_back(state_->rowOf(index));
    if (hasLabels()) state->labels.push_back(state_->labels[index]);
    state->opened = fingerprintOf(state->opened, index);
  }
  SampleSet samples;
  samples.state_ = std::move(state);
  return samples;
}

int64_t SampleSet::size() const { return std::ssize(state_->names); }

std::string SampleSet::name(int64_t index) const { return state_->names.at(index); }

Result<std::vector<Tensor>> SampleSet::load(int64_t index) const {
  CHECK(index >= 0 && index < size());
  std::vector<Tensor> inputs;
  for (size_t input = 0; input < state_->ports.size(); ++input) {
    const Tensor sample = TRY(state_->read(input, index));
    inputs.push_back(TRY(state_->ports[input].withPortType(sample).context("{}", name(index))));
  }
  return inputs;
}

std::optional<Picture> SampleSet::preview(int64_t index) const {
  CHECK(index >= 0 && index < size());
  const State& state = *state_;
  if (!state.layout) return std::nullopt;
  if (state.arrays.empty()) {
    Result<Picture> picture =
        state.layout->read(state.folder / state.names[index], state.source.preprocessing);
    return picture ? std::optional(asRgb(std::move(*picture))) : std::nullopt;
  }
  const Result<Tensor> sample = state.read(0, index);
  return sample ? std::optional(asRgb(state.layout->toPicture(*sample))) : std::nullopt;
}

bool SampleSet::hasLabels() const { return !state_->labels.empty(); }

std::optional<int64_t> SampleSet::label(int64_t index) const {
  return hasLabels() ? std::optional(state_->labels.at(index)) : std::nullopt;
}

const std::vector<std::string>& SampleSet::classNames() const { return state_->classNames; }

std::string SampleSet::className(int64_t label) const {
  return label >= 0 && label < std::ssize(classNames()) ? classNames()[label]
                                                        : std::to_string(label);
}

bool SampleSet::isStacked() const {
  return size() > 1 || std::ranges::any_of(state_->arrays, &SampleArray::stacked);
}

Fingerprint SampleSet::fingerprint() const {
  if (!state_->arrays.empty()) return state_->opened;
  const auto& [mean, std, bgr, resize, interpolation, padValue] = state_->source.preprocessing;
  Fingerprint all = fingerprintOf(mean, std, bgr, resize, interpolation, padValue);
  for (const std::string& name : state_->names) {
    all = fingerprintOf(all, fileFingerprint(state_->folder / name));
  }
  return all;
}

const std::vector<std::string>& SampleSet::notes() const { return state_->notes; }

}  // namespace lowerdeck
