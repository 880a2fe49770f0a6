#include "core/samples/truth/truth.h"

#include <algorithm>
#include <map>

#include "core/base/option_text.h"
#include "core/samples/arrays/npy.h"
#include "core/samples/extension.h"
#include "core/samples/pictures/resize.h"
#include "core/samples/text_table.h"
#include "core/samples/truth/labels.h"

namespace lowerdeck {
namespace {

namespace fs = std::filesystem;

Result<std::vector<std::string>> readClassNames(const fs::path& path) {
  if (const std::string type = extensionOf(path);
      type == ".yaml" || type == ".yml" || type == ".json")
    return fail("{}: give the names as plain text, with one on each line.", path.string());
  const std::string text = TRY(readText(path));
  if (text.find('\0') != text.npos)
    return fail("{}: this is not text. Save it as UTF-8.", path.string());
  std::vector<std::string> names;
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view line = takeLine(rest);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!line.empty()) names.emplace_back(line.substr(0, line.find_last_not_of(" \t") + 1));
  }
  if (names.empty())
    return fail("{}: it is empty. Give one class name on each line.", path.string());
  return names;
}

// For each sample, the folder's file of the same name but for the extension; or an empty path.
Result<std::vector<fs::path>> pairedFilesOf(const SampleFiles& samples) try {
  const fs::path& folder = samples.source.labels;
  std::multimap<fs::path, fs::path> byStem;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (sampleKindOf(entry) || extensionOf(entry) == ".txt" || extensionOf(entry) == ".csv")
      byStem.emplace(entry.path().lexically_relative(folder).replace_extension(), entry.path());
  }
  std::vector<fs::path> files;
  for (const SamplePlace& place : samples.places) {
    fs::path& file = files.emplace_back();
    for (auto [at, end] = byStem.equal_range(fs::path(place.fileName).replace_extension());
         at != end; ++at) {
      if (fs::equivalent(at->second, place.file)) continue;
      if (!file.empty()) {
        return fail("{} and {} both belong to '{}'. Remove one.", file.string(),
                    at->second.string(), place.fileName);
      }
      file = at->second;
    }
  }
  return files;
} catch (const fs::filesystem_error& error) {
  return fail("{}: {}.", error.path1().string(), error.code().message());
}

Result<std::vector<float>> readNumbers(const fs::path& path) {
  std::vector<float> numbers;
  for (const TextRow& row : TRY(parseTextTable(TRY(readText(path))).context("{}", path.string()))) {
    for (const std::string& cell : row.cells) {
      const std::optional<double> number = numberIn(cell);
      if (!number) return fail("{}: line {}: '{}' is not a number.", path.string(), row.line, cell);
      numbers.push_back(static_cast<float>(*number));
    }
  }
  return numbers;
}

Result<Truth::Pair> openPair(const fs::path& path, int64_t rate) {
  if (hasPictureExtension(path)) return Truth::Pair{path};
  if (holdsArrays(path)) return Truth::Pair{path, TRY(openNpy(path))};
  const auto numbers = std::make_shared<const std::vector<float>>(
      hasSoundExtension(path) ? TRY(readSound(path, rate)).values : TRY(readNumbers(path)));
  const SharedBytes bytes{numbers, std::as_bytes(std::span(*numbers))};
  return Truth::Pair{path, {ElementType::Float32, {std::ssize(*numbers)}, ByteSource(bytes)}};
}

Result<void> readPairs(const SampleFiles& samples, Truth& truth) {
  const fs::path& folder = samples.source.labels;
  const std::vector<fs::path> files = TRY(pairedFilesOf(samples));
  const auto isText = [](const fs::path& file) { return extensionOf(file) == ".txt"; };
  if (samples.kind == SampleKind::Pictures && std::ranges::any_of(files, isText)) {
    truth.boxes = std::make_shared<const TrueBoxes>(TRY(readYoloBoxes(files)));
    if (truth.classNames.empty() && exists(folder / "classes.txt"))
      truth.classNames = TRY(readClassNames(folder / "classes.txt"));
    return {};
  }
  std::vector<Truth::Pair> pairs;
  for (size_t i = 0; i < files.size(); ++i) {
    if (files[i].empty()) {
      return fail("{}: no file is named like '{}'. Give each sample one, with any extension.",
                  folder.string(), samples.places[i].fileName);
    }
    pairs.push_back(i > 0 && files[i] == files[i - 1] ? pairs.back()
                                                      : TRY(openPair(files[i], samples.rate)));
  }
  truth.pairs = std::make_shared<const std::vector<Truth::Pair>>(std::move(pairs));
  return {};
}

// Class folders that agree with the labels give the classes their names.
Result<Labelings> readClasses(const SampleFiles& samples, std::span<const std::string> names) {
  Labelings given = TRY(readLabels(samples.source.labels, names, samples.classCount));
  for (Labeling& labeling : given) {
    const auto same = std::ranges::find(samples.labelings, labeling.labels, &Labeling::labels);
    if (same != samples.labelings.end() && labeling.classNames.empty() &&
        std::ssize(same->classNames) == samples.classCount) {
      labeling.classNames = same->classNames;
    }
  }
  return given;
}

// Labels that are names get the numbers of those names, if the list has them all.
void numberByNames(Truth& truth) {
  for (const Labeling& labeling : truth.labelings) {
    Labeling named{.classNames = truth.classNames};
    for (const int64_t label : labeling.classNames.empty() ? Ints() : labeling.labels) {
      named.labels.push_back(std::ranges::find(truth.classNames, labeling.classNames[label]) -
                             truth.classNames.begin());
    }
    if (named.labels.empty() || std::ranges::max(named.labels) == std::ssize(truth.classNames))
      continue;
    truth.labelings = {named};
    return;
  }
}

// It goes the way of its sample to the input's size, and on from there to the output's.
Result<TrueOutput> pictureIn(const fs::path& path, const SampleFiles& samples,
                             const OutputForm& form) {
  if (form.height == 0 || !samples.layout)
    return fail("{}: it is a picture, but the model's input or output is not.", path.string());
  Picture picture = TRY(form.isMask ? readMask(path) : readPicture(path, form.channels));
  if (form.isMask && picture.channels > 1) {
    if (form.channels > 1) {
      return fail("{}: the mask has colours. Save the class numbers as greys or with a palette.",
                  path.string());
    }
    picture = TRY(readPicture(path, 1));
  }
  Preprocessing way = samples.source.preprocessing;
  if (form.isMask) {
    way.interpolation = Interpolation::Nearest;
    way.padValue = 0;
    picture = resizePicture(picture, samples.layout->width(), samples.layout->height(), way);
    way.resize = Resize::Stretch;
  }
  way.shorterSide = static_cast<int>(way.shorterSide * form.height / samples.layout->height());
  picture = resizePicture(picture, form.width, form.height, way);
  TrueOutput output{{picture.pixels.begin(), picture.pixels.end()}, true};
  if (form.isMask) return output;
  for (float& number : output.numbers) number *= picture.level();
  for (size_t i = 0; way.bgr && form.channels == 3 && i < output.numbers.size(); i += 3)
    std::swap(output.numbers[i], output.numbers[i + 2]);
  return output;
}

}  // namespace

Result<Truth> Truth::read(const SampleFiles& samples) {
  const SampleSource& source = samples.source;
  Truth truth{.labelings = samples.labelings};
  if (!source.classNames.empty()) truth.classNames = TRY(readClassNames(source.classNames));
  if (!source.labels.empty()) {
    std::vector<std::string> names(samples.places.size());
    std::ranges::transform(samples.places, names.begin(), &SamplePlace::name);
    const bool isWhole = source.task == TaskKind::Segment || source.task == TaskKind::Restore ||
                         source.task == TaskKind::Frames;
    truth.labelings.clear();
    if (std::error_code ignored; is_directory(source.labels, ignored)) {
      TRY(readPairs(samples, truth));
    } else if (extensionOf(source.labels) == ".json") {
      truth.boxes = std::make_shared<const TrueBoxes>(
          TRY(readCocoBoxes(source.labels, names, truth.classNames)));
    } else if (hasSoundExtension(source.labels) || hasPictureExtension(source.labels) ||
               (isWhole && extensionOf(source.labels) == ".npy")) {
      if (!holdsArrays(source.labels) && samples.places.front().file != samples.places.back().file)
        return fail("{}: it is one file, but the samples are many. Give a folder.",
                    source.labels.string());
      truth.pairs =
          std::make_shared<const std::vector<Pair>>(1, TRY(openPair(source.labels, samples.rate)));
    } else {
      truth.labelings = TRY(readClasses(samples, names));
    }
  }
  if (!truth.boxes) {
    numberByNames(truth);
  } else if (samples.kind == SampleKind::Pictures) {
    truth.labelings = truth.boxes->numberings;
  } else {
    return fail("{}: boxes need pictures as the samples.", source.labels.string());
  }
  return truth;
}

Result<std::optional<Detections>> Truth::boxesOf(const SampleFiles& samples, int64_t index) const {
  if (!boxes) return std::optional<Detections>();
  const Picture picture = TRY(readPicture(samples.places[index].file, 1));
  const std::array<int64_t, 2> size{picture.width, picture.height};
  const std::array<int64_t, 2> room{samples.layout->width(), samples.layout->height()};
  Detections seen;
  for (Detection box : boxes->boxes[index]) {
    std::array<float, 4>& corners = box.corners;
    for (size_t i = 0; boxes->areFractions && i < 4; ++i)
      corners[i] *= static_cast<float>(size[i % 2]);
    corners = resizeBox(corners, picture, room[0], room[1], samples.source.preprocessing);
    for (size_t i = 0; samples.source.preprocessing.resize == Resize::Crop && i < 4; ++i)
      corners[i] = std::clamp(corners[i], 0.0F, static_cast<float>(room[i % 2]));
    box.label = labelings[0].labels[box.label];
    if (corners[0] < corners[2] && corners[1] < corners[3]) seen.push_back(box);
  }
  return std::optional(seen);
}

Result<std::optional<TrueOutput>> Truth::outputOf(const SampleFiles& samples, int64_t index,
                                                  const OutputForm& form) const {
  if (!pairs) return std::optional<TrueOutput>();
  const bool isShared = pairs->size() == 1;
  const auto& [path, numbers] = pairs->at(isShared ? 0 : index);
  if (hasPictureExtension(path)) return std::optional(TRY(pictureIn(path, samples, form)));
  const SamplePlace& place = samples.places[index];
  const int64_t position = isShared ? index : place.index.value_or(0);
  const int64_t all = elementCount(numbers.shape);
  if (hasSoundExtension(path)) {
    const int64_t first = std::min(position * samples.source.streaming.hop, all);
    TrueOutput output{TRY(numbers.read(first, {std::min(form.size, all - first)})).toFloats()};
    output.numbers.resize(form.size);
    return std::optional(output);
  }
  const bool isLast = index + 1 == std::ssize(samples.places) ||
                      (!isShared && samples.places[index + 1].file != place.file);
  const int64_t end = (position + 1) * form.size;
  if (end > all || (isLast && end != all)) {
    return fail("{}: it has {} numbers, but with '{}' the model has given {}{}. Give one for each.",
                path.string(), all, place.name(), end, form.isMask ? " pixels a class" : "");
  }
  return std::optional(TrueOutput{TRY(numbers.read(end - form.size, {form.size})).toFloats()});
}

}  // namespace lowerdeck
