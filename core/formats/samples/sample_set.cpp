#include "core/formats/samples/sample_set.h"

#include <algorithm>

#include "core/formats/samples/array_samples.h"
#include "core/formats/samples/labels.h"
#include "core/formats/samples/picture_layout.h"
#include "core/formats/samples/sample_folder.h"

namespace lowerdeck {
namespace {

Picture asRgb(Picture picture) {
  if (picture.channels == 3) return picture;
  Picture rgb{picture.width, picture.height, 3};
  for (const uint8_t grey : picture.pixels) rgb.pixels.insert(rgb.pixels.end(), 3, grey);
  return rgb;
}

// A file that cannot be read gives some fingerprint, and an error when it is loaded.
Fingerprint fileFingerprint(const std::filesystem::path& path) {
  std::error_code ignored;
  Fingerprint all = fingerprintOf(absolute(path, ignored).native(), file_size(path, ignored),
                                  last_write_time(path, ignored).time_since_epoch().count());
  for (const auto& entry : std::filesystem::directory_iterator(path, ignored)) {
    if (entry.is_regular_file(ignored)) all = fingerprintOf(all, fileFingerprint(entry));
  }
  return all;
}

}  // namespace

struct SamplePlace {
  std::filesystem::path file;
  int64_t index = 0;  // Among the file's samples.
  // Opening may unpack a whole file, so one of many samples stays open. Files of one sample each
  // could be too many for that.
  std::shared_ptr<const ArraySamples> kept;
  Fingerprint opened = 0;  // Of the kept file, when it was read.
};

struct SampleSet::State {
  SampleSource source;
  std::vector<InputSlot> ports;
  Result<PictureLayout> layout;  // Of the first input.
  bool arePictures = false;
  std::vector<std::string> names;
  std::vector<SamplePlace> places;
  Ints labels;
  std::vector<std::string> classNames;
  std::vector<std::string> notes;

  void note(const std::string& text) { notes.push_back(source.path.string() + ": " + text); }

  Result<void> openPath(const Task& task) {
    const std::filesystem::path& path = source.path;
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (error) return fail("{}: {}.", path.string(), error.message());
    if (holdsArrays(path)) {
      TRY(addArrays(path, path.filename().string(), /*alone=*/true));
    } else if (is_directory(status)) {
      TRY(openFolder(task));
    } else if (hasPictureExtension(path)) {
      arePictures = true;
      add({path}, path.filename().string());
    } else {
      return fail("{}: samples are a folder of pictures or arrays, an .npy or an .npz.",
                  path.string());
    }
    if (arePictures) return checkTakesPictures().context("{}", path.string());
    if (source.preprocessing != Preprocessing()) {
      note("arrays are taken as they are; mean, std and the like apply only to pictures.");
    }
    return {};
  }

  Result<void> openFolder(const Task& task) {
    using enum SampleFolder::Kind;
    const auto preferred = ports.size() == 1 && layout ? Pictures : Arrays;
    SampleFolder listed = TRY(listSamples(source.path, preferred, source.labels, task)
                                  .context("{}", source.path.string()));
    arePictures = listed.kind == Pictures;
    classNames = std::move(listed.classNames);
    for (const std::string& text : listed.notes) note(text);
    for (size_t i = 0; i < listed.names.size(); ++i) {
      TRY(task.report("Listing samples"));
      const std::filesystem::path file = source.path / listed.names[i];
      if (arePictures) {
        add({file}, listed.names[i]);
      } else {
        TRY(addArrays(file, listed.names[i], /*alone=*/false));
      }
      if (!listed.labels.empty()) labels.resize(names.size(), listed.labels[i]);
    }
    return {};
  }

  void add(SamplePlace place, std::string name) {
    places.push_back(std::move(place));
    names.push_back(std::move(name));
  }

  Result<void> addArrays(const std::filesystem::path& file, const std::string& name, bool alone) {
    const Fingerprint opened = fileFingerprint(file);
    const auto arrays = std::make_shared<const ArraySamples>(TRY(ArraySamples::open(file, ports)));
    if (alone) {
      for (const std::string& text : arrays->notes) note(text);
    } else if (arrays->count == 1) {
      add({file}, name);
      return {};
    }
    for (int64_t index = 0; index < arrays->count; ++index) {
      add({{}, index, arrays, opened}, fmt::format("{}[{}]", name, index));
    }
    return {};
  }

  Result<void> checkTakesPictures() const {
    if (ports.size() > 1) return needsAnNpz(ports);
    if (!layout) return Failure(layout.error());
    return layout->check(source.preprocessing);
  }

  // One tensor for each port, in its axis order but of any element type.
  Result<std::vector<Tensor>> read(const SamplePlace& place) const {
    if (place.kept) return place.kept->sample(place.index);
    if (arePictures) {
      const Picture picture = TRY(layout->read(place.file, source.preprocessing));
      return std::vector{layout->toTensor(picture, source.preprocessing)};
    }
    const ArraySamples arrays = TRY(ArraySamples::open(place.file, ports));
    return arrays.sample(0);  // A file of several would have been kept.
  }
};

Result<SampleSet> SampleSet::open(const SampleSource& source, const Graph& graph,
                                  const Task& task) {
  if (graph.inputs().empty()) return fail("{}: the model has no inputs.", source.path.string());
  auto state = std::make_shared<State>();
  state->source = source;
  for (const Port& port : graph.inputs()) state->ports.emplace_back(graph, port);
  state->layout = PictureLayout::of(state->ports[0], graph.info().format);
  TRY(state->openPath(task));
  if (!source.labels.empty()) {
    Ints labels = TRY(readLabels(source.labels, state->names));
    if (labels != state->labels) state->classNames.clear();
    state->labels = std::move(labels);
    if (!holdsArrays(source.path) && areNumberedOutOfOrder(state->names) &&
        (state->arePictures || std::ranges::is_sorted(state->names))) {
      state->note(
          "files are in alphabetical order, so 10 comes before 2. Unless the labels name "
          "their files, they must be in that order too.");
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
  state->places.clear();
  for (const int64_t index : indices) {
    state->names.push_back(name(index));
    state->places.push_back(state_->places[index]);
    if (hasLabels()) state->labels.push_back(state_->labels[index]);
  }
  SampleSet samples;
  samples.state_ = std::move(state);
  return samples;
}

int64_t SampleSet::size() const { return std::ssize(state_->names); }

std::string SampleSet::name(int64_t index) const { return state_->names.at(index); }

Result<std::vector<Tensor>> SampleSet::load(int64_t index) const {
  CHECK(index >= 0 && index < size());
  std::vector<Tensor> inputs = TRY(state_->read(state_->places[index]));
  for (size_t i = 0; i < inputs.size(); ++i) {
    inputs[i] = TRY(state_->ports[i].withPortType(inputs[i]).context("{}", name(index)));
  }
  return inputs;
}

std::optional<Picture> SampleSet::preview(int64_t index) const {
  CHECK(index >= 0 && index < size());
  const State& state = *state_;
  if (!state.layout) return std::nullopt;
  const SamplePlace& place = state.places[index];
  if (state.arePictures) {
    Result<Picture> picture = state.layout->read(place.file, state.source.preprocessing);
    return picture ? std::optional(asRgb(std::move(*picture))) : std::nullopt;
  }
  const Result<std::vector<Tensor>> sample = state.read(place);
  return sample ? std::optional(asRgb(state.layout->toPicture(sample->front()))) : std::nullopt;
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
  if (size() != 1) return size() > 1;
  const auto& kept = state_->places.front().kept;
  return kept && std::ranges::any_of(kept->arrays, &SampleArray::stacked);
}

Fingerprint SampleSet::fingerprint() const {
  const auto& [mean, std, bgr, resize, interpolation, padValue] = state_->source.preprocessing;
  Fingerprint all =
      state_->arePictures ? fingerprintOf(mean, std, bgr, resize, interpolation, padValue) : 0;
  for (const SamplePlace& place : state_->places) {
    all = fingerprintOf(all, place.kept ? place.opened : fileFingerprint(place.file), place.index);
  }
  return all;
}

const std::vector<std::string>& SampleSet::notes() const { return state_->notes; }

}  // namespace lowerdeck
