#include "core/samples/sample_files.h"

#include <algorithm>
#include <cmath>

#include "core/base/option_text.h"
#include "core/base/text.h"

namespace lowerdeck {
namespace {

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

// The axis along which an input holds sound: its only one that is longer than 1, or else its last
// free one.
std::optional<size_t> timeAxisOf(const InputSlot& slot) {
  const Shape& shape = slot.type.shape;
  const auto isLong = [](int64_t length) { return length > 1; };
  const int64_t longAxes = std::ranges::count_if(shape, isLong);
  if (longAxes == 1) return std::ranges::find_if(shape, isLong) - shape.begin();
  const auto free = std::find(shape.rbegin(), shape.rend(), kFreeDim);
  if (longAxes > 1 || free == shape.rend()) return std::nullopt;
  return shape.rend() - free - 1;
}

int64_t frameLengthOf(const InputSlot& slot) { return slot.type.shape[*timeAxisOf(slot)]; }

Tensor frameFor(const InputSlot& slot, const Sound& sound, int64_t first) {
  Shape shape(slot.type.rank(), 1);
  const int64_t length = shape[*timeAxisOf(slot)] =
      frameLengthOf(slot) == kFreeDim ? std::ssize(sound.values) : frameLengthOf(slot);
  std::vector<float> values = sound.part(first, length);
  if (slot.type.realElement() == ElementType::Int16) {
    for (float& value : values) value = std::clamp(std::round(value * 32768), -32768.0F, 32767.0F);
  }
  return Tensor::of(shape, values);
}

}  // namespace

Result<void> SampleFiles::open(const Task& task) {
  const std::filesystem::path& path = source.path;
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) return fail("{}: {}.", path.string(), error.message());
  if (const std::optional<SampleKind> own = sampleKindOf(path)) {
    kind = *own;
    TRY(checkPorts().context("{}", path.string()));
    TRY(addFile(path, path.filename().string()));
  } else if (is_directory(status)) {
    TRY(addFolder(task));
  } else {
    return fail("{}: samples are a folder, a picture, a WAV or FLAC file, an .npy or an .npz.",
                path.string());
  }
  if (places.empty()) {
    return fail("{}: the sound is shorter than one frame of {} values.", path.string(),
                frameLengthOf(ports[0]));
  }
  if (kind == SampleKind::Sound && source.streaming.sampleRate == 0) {
    note(fmt::format(
        "the sound is taken at its own {} Hz. If the model needs another rate, give {}.", rate,
        optionText("sample-rate")));
  }
  if (kind != SampleKind::Arrays) return {};
  return checkArraysAreReady().context("{}", path.string());
}

Result<void> SampleFiles::addFolder(const Task& task) {
  const SampleKind preferred = ports.size() == 1 && layout ? SampleKind::Pictures
                               : source.streaming.hop > 0  ? SampleKind::Sound
                                                           : SampleKind::Arrays;
  const SampleFolder listed =
      TRY(listSamples(source.path, preferred, source.labels, classCount, task)
              .context("{}", source.path.string()));
  kind = listed.kind;
  labelings = listed.labelings;
  for (Labeling& labeling : labelings) labeling.labels.clear();
  for (const std::string& text : listed.notes) note(text);
  TRY(checkPorts().context("{}", source.path.string()));
  for (size_t i = 0; i < listed.names.size(); ++i) {
    TRY(task.report("Listing samples"));
    TRY(addFile(source.path / listed.names[i], listed.names[i]));
    for (size_t way = 0; way < labelings.size(); ++way)
      labelings[way].labels.resize(places.size(), listed.labelings[way].labels[i]);
  }
  return {};
}

Result<void> SampleFiles::addFile(const std::filesystem::path& file, const std::string& name) {
  if (kind == SampleKind::Arrays) return addArrays(file, name);
  if (kind == SampleKind::Sound) return addSound(file, name);
  places.push_back({file, name});
  return {};
}

Result<void> SampleFiles::addArrays(const std::filesystem::path& file, const std::string& name) {
  const Fingerprint opened = fileFingerprint(file);
  const auto arrays = std::make_shared<const ArraySamples>(TRY(ArraySamples::open(file, ports)));
  if (file == source.path) {
    for (const std::string& text : arrays->notes) note(text);
  } else if (arrays->count == 1) {
    places.push_back({file, name});
    return {};
  }
  for (int64_t index = 0; index < arrays->count; ++index)
    places.push_back({file, name, index, arrays, nullptr, opened});
  return {};
}

Result<void> SampleFiles::addSound(const std::filesystem::path& file, const std::string& name) {
  const auto& [wantedRate, hop, states] = source.streaming;
  const Fingerprint opened = fileFingerprint(file);
  const auto sound = std::make_shared<const Sound>(TRY(readSound(file, wantedRate)));
  if (rate != 0 && rate != sound->rate) {
    return fail("{}: it has {} Hz, but the files before it have {}. Give {} the model's rate.",
                file.string(), sound->rate, rate, optionText("sample-rate"));
  }
  rate = sound->rate;
  const int64_t length = frameLengthOf(ports[0]);
  const int64_t size = std::ssize(sound->values);
  const std::string remark = fmt::format(
      hop > 0
          ? fmt::runtime("{}: files that are shorter than a frame of {} values are skipped.")
          : fmt::runtime("{}: each file is cut or padded to {} values. {} cuts it into frames."),
      source.path.string(), length, optionText("hop"));
  const bool isRemarkable = hop > 0 ? size < length : length != kFreeDim && size != length;
  const auto isSaid = [&](const std::string& said) { return said.starts_with(remark); };
  if (isRemarkable && std::ranges::none_of(notes, isSaid))
    notes.push_back(hop > 0 ? fmt::format("{} The first is '{}'.", remark, name) : remark);
  if (hop == 0) places.push_back({file, name});
  for (int64_t index = 0; hop > 0 && index * hop + length <= size; ++index)
    places.push_back({file, name, index, nullptr, sound, opened});
  return {};
}

Result<void> SampleFiles::checkPorts() {
  if (kind == SampleKind::Arrays) return {};
  if (ports.size() > 1) return needsAnNpz(ports);
  if (kind == SampleKind::Sound) return checkTakesSound();
  if (!layout) return Failure(layout.error());
  return source.preprocessing.isStated() ? layout->check(source.preprocessing)
                                         : inferPreprocessing();
}

Result<void> SampleFiles::checkTakesSound() {
  const InputSlot& slot = ports[0];
  if (!slot.type.ranked || !timeAxisOf(slot)) {
    return fail("input '{}' is {}, not one stretch of sound. Give it an .npy or .npz.", slot.name,
                shapeText(slot.sourceShape));
  }
  Streaming& streaming = source.streaming;
  if (streaming.hop == 0 && streaming.states.empty()) return {};
  if (frameLengthOf(slot) == kFreeDim) {
    return fail("input '{}' has no fixed length for frames. Give {}.", slot.name,
                optionText("input-shape", slot.name + "=..."));
  }
  if (streaming.hop == 0) {
    streaming.hop = static_cast<int>(frameLengthOf(slot));
    note(fmt::format("the frames do not overlap. If the model needs that, give {}.",
                     optionText("hop")));
  }
  return {};
}

// A quantized input's range tells what it takes, if only one preset fills it.
Result<void> SampleFiles::inferPreprocessing() {
  constexpr double kFills = 0.97;
  const TensorType& input = ports[0].type;
  if (!isFloat(input.realElement())) return {};
  std::vector<std::string> all;
  std::vector<const Normalization*> filling;
  for (const Normalization& preset : normalizations()) {
    const Preprocessing tried = preset.appliedTo(source.preprocessing);
    if (!layout->check(tried)) continue;
    all.push_back(preset.name);
    if (input.quant && rangeOverlap(tried, input) > kFills) filling.push_back(&preset);
  }
  if (filling.size() != 1) {
    return fail(
        "it is not stated how pictures become the values of input '{}'. Give {} one of {}; or "
        "give {} and {}.",
        ports[0].name, optionText("normalize"), listText(all), optionText("mean"),
        optionText("std"));
  }
  source.preprocessing = filling[0]->appliedTo(source.preprocessing);
  note(fmt::format("pictures are normalized as '{}' ({}), which is the range of input '{}'.",
                   filling[0]->name, filling[0]->description, ports[0].name));
  return {};
}

// A recipe may normalize pictures of one set and have ready arrays as the other. But raw pixels
// in an array would pass for those.
Result<void> SampleFiles::checkArraysAreReady() {
  if (source.preprocessing.keepsPixels() && !source.preprocessing.bgr) return {};
  note("arrays are taken as they are; mean, std and the like apply only to pictures.");
  if (!layout || !isFloat(ports[0].type.element) || source.preprocessing.keepsPixels()) return {};
  const std::vector<float> values = TRY(read(places[0]))[0].toFloats();
  const auto isPixel = [](float v) { return v >= 0 && v <= 255 && v == std::floor(v); };
  const auto [darkest, brightest] = std::ranges::minmax(values);
  if (!std::ranges::all_of(values, isPixel) || brightest < 32) return {};
  return fail(
      "the arrays hold whole numbers from {} to {}, like pixels, but {} apply only to pictures. "
      "Normalize the arrays yourself or, if they are ready, leave {} and {} out.",
      darkest, brightest, source.preprocessing.text(), optionText("mean"), optionText("std"));
}

Result<std::vector<Tensor>> SampleFiles::read(const SamplePlace& place) const {
  if (place.arrays) return place.arrays->sample(*place.index);
  if (place.sound)
    return std::vector{frameFor(ports[0], *place.sound, *place.index * source.streaming.hop)};
  if (kind == SampleKind::Sound)
    return std::vector{frameFor(ports[0], TRY(readSound(place.file, rate)), 0)};
  if (kind == SampleKind::Pictures) {
    const Picture picture = TRY(layout->read(place.file, source.preprocessing));
    return std::vector{layout->toTensor(picture, source.preprocessing)};
  }
  return TRY(ArraySamples::open(place.file, ports)).sample(0);
}

std::optional<Picture> SampleFiles::preview(const SamplePlace& place) const {
  if (!layout) return std::nullopt;
  if (kind == SampleKind::Pictures) {
    const Result<Picture> picture = layout->read(place.file, source.preprocessing);
    return picture ? std::optional(picture->asRgb8()) : std::nullopt;
  }
  const Result<std::vector<Tensor>> sample = read(place);
  return sample ? std::optional(layout->toPicture(sample->front()).asRgb8()) : std::nullopt;
}

Fingerprint SampleFiles::fingerprint() const {
  const auto& [mean, std, bgr, resize, interpolation, padValue, shorterSide, trusted] =
      source.preprocessing;
  Fingerprint all =
      kind == SampleKind::Pictures
          ? fingerprintOf(mean, std, bgr, resize, interpolation, padValue, shorterSide)
          : fingerprintOf(rate, source.streaming.hop);
  for (const SamplePlace& place : places)
    all = fingerprintOf(all, place.index ? place.opened : fileFingerprint(place.file));
  return all;
}

}  // namespace lowerdeck
