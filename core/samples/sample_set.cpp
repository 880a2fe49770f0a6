#include "core/samples/sample_set.h"

#include <algorithm>
#include <map>

#include "core/base/option_text.h"
#include "core/samples/state_pairs.h"

namespace lowerdeck {

namespace fs = std::filesystem;

// Some of the inputs, and the files that they are read from.
struct SampleFeed {
  std::shared_ptr<const SampleFiles> files;
  Ints inputs;

  // A single sample serves all.
  const SamplePlace& placeAt(int64_t index) const {
    return files->places[files->places.size() == 1 ? 0 : index];
  }
};

namespace {

Result<SampleFeed> openFeed(const SampleSource& source, const Graph& graph, const Ints& inputs,
                            const Task& task) {
  SampleFiles files{.source = source, .classCount = classCountOf(graph, source.streaming)};
  for (const int64_t input : inputs) files.ports.emplace_back(graph, graph.inputs()[input]);
  files.layout = PictureLayout::of(files.ports[0], graph.info().format);
  TRY(files.open(task));
  return SampleFeed{std::make_shared<const SampleFiles>(std::move(files)), inputs};
}

// Empty unless there is one. A folder's name cannot have all the characters that an input's can.
fs::path folderForInput(const fs::path& parent, std::string input) {
  std::ranges::replace(input, '/', '_');
  for (std::error_code ignored; !is_directory(parent / input, ignored);) {
    if (input.find(':') == input.npos) return {};
    std::ranges::replace(input, ':', '_');
  }
  return parent / input;
}

Result<void> checkPaired(const SampleFiles& first, const SampleFiles& other) {
  const auto isPair = [](const SamplePlace& a, const SamplePlace& b) {
    return a.index == b.index &&
           fs::path(a.fileName).replace_extension() == fs::path(b.fileName).replace_extension();
  };
  const auto [left, right] = std::ranges::mismatch(first.places, other.places, isPair);
  const bool endsFirst = left == first.places.end();
  if (other.places.size() == 1 || (endsFirst && right == other.places.end())) return {};
  const bool isMissing =
      !endsFirst && (right == other.places.end() || left->fileName < right->fileName);
  return fail("{}: it has nothing named like '{}'. The folders of all inputs need the same names.",
              (isMissing ? other : first).source.path.string(), (isMissing ? left : right)->name());
}

// What a user who gave too little for the inputs may have overlooked.
std::string hintsFor(const Graph& graph, const SampleSource& source) {
  std::string hints;
  const StatePairs pairs = suggestStatePairs(graph);
  if (source.streaming.states.empty() && !pairs.empty()) {
    hints = " If outputs are fed back, give";
    for (const auto& [input, output] : pairs)
      hints += " " + optionText("state", fmt::format("{}={}", input, output));
    hints += ".";
  }
  for (const Port& port : graph.inputs()) {
    if (!graph.type(port.value).ranked || !graph.shape(port.value).empty()) continue;
    hints += fmt::format(" {} makes '{}' a constant.",
                         optionText("input-value", port.name + "=..."), port.name);
  }
  return hints;
}

Result<std::vector<SampleFeed>> openFeeds(const SampleSource& source, const Graph& graph,
                                          const Task& task) {
  Ints inputs = identityPermutation(std::ssize(graph.inputs()));
  std::erase_if(
      inputs, [&](int64_t i) { return source.streaming.states.contains(graph.inputs()[i].name); });
  const auto folderOf = [&](int64_t i) {
    return folderForInput(source.path, graph.inputs()[i].name);
  };
  if (inputs.size() == 1 || std::ranges::count(inputs, fs::path(), folderOf) > 0) {
    Result<SampleFeed> feed = openFeed(source, graph, inputs, task);
    if (std::error_code ignored; !feed && inputs.size() > 1 && exists(source.path, ignored))
      feed.error().message += hintsFor(graph, source);
    return std::vector{TRY(std::move(feed))};
  }
  std::vector<SampleFeed> feeds;
  for (const int64_t input : inputs) {
    SampleSource own = source;
    own.path = folderOf(input);
    feeds.push_back(TRY(openFeed(own, graph, {input}, task)));
  }
  std::ranges::stable_partition(
      feeds, [](const SampleFeed& feed) { return feed.files->places.size() > 1; });
  for (const SampleFeed& feed : feeds) TRY(checkPaired(*feeds[0].files, *feed.files));
  return feeds;
}

}  // namespace

struct SampleSet::State {
  std::vector<InputSlot> ports;
  std::vector<SampleFeed> feeds;  // The first names the samples.
  Ints indices;                   // In the whole set.
  Truth truth;
  std::shared_ptr<const StateTrack> states = std::make_shared<StateTrack>();
  std::shared_ptr<const StateTrack> convertedStates = states;
  std::vector<std::string> notes;

  const SampleFiles& files() const { return *feeds[0].files; }
  const SamplePlace& placeAt(int64_t index) const { return files().places[indices.at(index)]; }

  // One tensor for each port, in its axis order but of any element type. States are left empty.
  Result<std::vector<Tensor>> read(int64_t index) const {
    std::vector<Tensor> inputs(ports.size());
    for (const SampleFeed& feed : feeds) {
      const std::vector<Tensor> some = TRY(feed.files->read(feed.placeAt(indices.at(index))));
      for (size_t i = 0; i < some.size(); ++i) inputs[feed.inputs[i]] = some[i];
    }
    return inputs;
  }
};

int64_t classCountOf(const Graph& graph, const Streaming& streaming) {
  if (graph.outputs().empty()) return 0;
  const TensorType& type = graph.type(graph.outputs()[mainOutputOf(graph, streaming)].value);
  Shape shape = type.shape;
  if (!shape.empty() && shape[0] == kFreeDim) shape[0] = 1;
  std::erase(shape, 1);
  return isFloat(type.realElement()) && shape.size() == 1 ? std::max<int64_t>(shape[0], 0) : 0;
}

SampleSet::SampleSet(State state) : state_(std::make_shared<const State>(std::move(state))) {}

Result<SampleSet> SampleSet::open(SampleSource source, const Graph& graph, const Task& task) {
  source.streaming.states = withVariables(source.streaming.states, graph);
  if (graph.inputs().empty()) return fail("{}: the model has no inputs.", source.path.string());
  TRY(checkStatePairs(graph, source.streaming.states));
  State state{.feeds = TRY(openFeeds(source, graph, task))};
  for (const Port& port : graph.inputs()) state.ports.emplace_back(graph, port);
  for (const SampleFeed& feed : state.feeds)
    std::ranges::copy(feed.files->notes, std::back_inserter(state.notes));
  state.indices = identityPermutation(std::ssize(state.files().places));
  state.truth = TRY(Truth::read(state.files()));
  const std::vector<SamplePlace>& places = state.files().places;
  if (!source.streaming.states.empty() && state.files().kind == SampleKind::Arrays &&
      places.size() > 1 &&
      std::ranges::adjacent_find(places, {}, &SamplePlace::file) == places.end()) {
    state.notes.push_back(
        fmt::format("{}: each file has one frame, so no state is carried. Stack the frames of a "
                    "recording in one file.",
                    source.path.string()));
  }
  return SampleSet(std::move(state));
}

SampleSet SampleSet::subset(const Ints& indices) const {
  CHECK(!indices.empty());
  State state = *state_;
  state.indices.clear();
  for (const int64_t index : indices) state.indices.push_back(indexInWhole(index));
  return SampleSet(std::move(state));
}

SampleSet SampleSet::spread(int64_t count) const { return subset(spreadIndices(size(), count)); }

SampleSet SampleSet::whole() const {
  State state = *state_;
  state.indices = identityPermutation(std::ssize(state.files().places));
  return SampleSet(std::move(state));
}

int64_t SampleSet::indexInWhole(int64_t index) const { return state_->indices.at(index); }

SampleSet SampleSet::withStates(StateTrack track) const {
  State state = *state_;
  state.states = std::make_shared<const StateTrack>(std::move(track));
  return SampleSet(std::move(state));
}

SampleSet SampleSet::withConvertedStates(StateTrack track) const {
  State state = *state_;
  state.convertedStates = std::make_shared<const StateTrack>(std::move(track));
  return SampleSet(std::move(state));
}

States SampleSet::convertedStates(int64_t index) const {
  return state_->convertedStates->empty() ? States()
                                          : state_->convertedStates->at(indexInWhole(index));
}

Stream SampleSet::streamAt(int64_t index) const {
  const auto originOf = [&](int64_t sample) {
    const fs::path& file = state_->placeAt(sample).file;
    return arePictures() ? file.parent_path() : file;
  };
  Stream stream{index, index + 1};
  while (stream.begin > 0 && originOf(stream.begin - 1) == originOf(index)) --stream.begin;
  while (stream.end < size() && originOf(stream.end) == originOf(index)) ++stream.end;
  return stream;
}

std::optional<SampleSet> SampleSet::normalizedAs(const Normalization& normalization) const {
  CHECK(arePictures());
  State state = *state_;
  for (SampleFeed& feed : state.feeds) {
    SampleFiles files = *feed.files;
    if (files.kind != SampleKind::Pictures) continue;
    files.source.preprocessing = normalization.appliedTo(files.source.preprocessing);
    if (!files.layout->check(files.source.preprocessing)) return std::nullopt;
    feed.files = std::make_shared<const SampleFiles>(std::move(files));
  }
  return SampleSet(std::move(state));
}

SampleSet SampleSet::labelledAs(size_t labeling) const {
  State state = *state_;
  const Labelings& all = state_->truth.labelings;
  state.truth.labelings = {all.at(labeling)};
  state.notes.push_back(fmt::format(
      "{}: the labels can be read in {} ways. The float model agrees most with this one: {}.",
      source().path.string(), all.size(), all[labeling].reading));
  return SampleSet(std::move(state));
}

int64_t SampleSet::size() const { return std::ssize(state_->indices); }

std::string SampleSet::name(int64_t index) const { return state_->placeAt(index).name(); }

Result<std::vector<Tensor>> SampleSet::load(int64_t index) const {
  std::vector<Tensor> inputs = TRY(state_->read(index));
  for (size_t i = 0; i < inputs.size(); ++i) {
    const InputSlot& port = ports()[i];
    if (source().streaming.states.contains(port.name)) {
      inputs[i] = !state_->states->empty() ? state_->states->at(indexInWhole(index)).at(i)
                                           : port.firstState();
    }
    inputs[i] = TRY(port.withPortType(inputs[i]).context("{}", name(index)));
  }
  return inputs;
}

std::optional<Picture> SampleSet::preview(int64_t index) const {
  return state_->files().preview(state_->placeAt(index));
}

Result<std::vector<float>> SampleSet::soundOf(int64_t index) const {
  return TRY(state_->files().read(state_->placeAt(index)))[0].toFloats();
}

bool SampleSet::arePictures() const { return state_->files().kind == SampleKind::Pictures; }

int64_t SampleSet::sampleRate() const { return state_->files().rate; }

const SampleSource& SampleSet::source() const { return state_->files().source; }

const std::vector<InputSlot>& SampleSet::ports() const { return state_->ports; }

std::vector<fs::path> SampleSet::files() const {
  std::vector<fs::path> paths;
  for (const SampleFeed& feed : state_->feeds) {
    for (const SamplePlace& place : feed.files->places) {
      if (place.index.value_or(0) == 0) paths.push_back(place.file);
    }
  }
  return paths;
}

Result<Fingerprint> SampleSet::contentsOf(int64_t index) const {
  if (arePictures()) return fingerprintOf(TRY(readFile(state_->placeAt(index).file)));
  Fingerprint all = 0;
  for (const Tensor& input : TRY(state_->read(index))) all = fingerprintOf(all, input.bytes());
  return all;
}

Result<bool> SampleSet::isBlank() const {
  constexpr int kNoiseLevels = 2;  // JPEG moves a flat colour that far.
  for (int64_t index = 0; index < size(); ++index) {
    if (arePictures()) {
      const std::vector<uint16_t> pixels = TRY(readPicture(state_->placeAt(index).file, 3)).pixels;
      for (size_t i = 0; i < pixels.size(); ++i) {
        if (std::abs(pixels[i] - pixels[i % 3]) > kNoiseLevels) return false;
      }
      continue;
    }
    int64_t longest = 0;
    for (const Tensor& input : TRY(state_->read(index))) {
      if (input.bytes().empty()) continue;
      const std::vector<float> values = input.toFloats();
      if (std::ranges::adjacent_find(values, std::not_equal_to()) != values.end()) return false;
      longest = std::max(longest, input.size());
    }
    if (longest <= 1 || TRY(contentsOf(index)) != TRY(contentsOf(0))) return false;
  }
  return true;
}

Labelings SampleSet::labelings() const {
  Labelings labelings = state_->truth.labelings;
  for (Labeling& labeling : hasBoxes() ? std::span<Labeling>() : labelings) {
    const Ints all = std::exchange(labeling.labels, {});
    for (const int64_t index : state_->indices) labeling.labels.push_back(all[index]);
  }
  return labelings;
}

bool SampleSet::hasLabels() const { return !state_->truth.labelings.empty() && !hasBoxes(); }

std::optional<int64_t> SampleSet::label(int64_t index) const {
  if (!hasLabels()) return std::nullopt;
  return state_->truth.labelings[0].labels[indexInWhole(index)];
}

const std::vector<std::string>& SampleSet::classNames() const {
  static const std::vector<std::string> kNone;
  return state_->truth.labelings.empty() ? kNone : state_->truth.labelings[0].classNames;
}

std::string SampleSet::className(int64_t label) const {
  const std::vector<std::string>& given = state_->truth.classNames;
  const std::vector<std::string>& names = given.empty() ? classNames() : given;
  return label >= 0 && label < std::ssize(names) ? names[label] : std::to_string(label);
}

int64_t SampleSet::givenNameCount() const { return std::ssize(state_->truth.classNames); }

bool SampleSet::hasBoxes() const { return state_->truth.boxes != nullptr; }

bool SampleSet::hasTrueOutputs() const { return state_->truth.pairs != nullptr; }

Result<std::optional<Detections>> SampleSet::boxesOf(int64_t index) const {
  return state_->truth.boxesOf(state_->files(), indexInWhole(index));
}

Result<std::optional<TrueOutput>> SampleSet::trueOutputOf(int64_t index,
                                                          const OutputForm& form) const {
  return state_->truth.outputOf(state_->files(), indexInWhole(index), form);
}

bool SampleSet::isStacked() const {
  const SamplePlace& first = state_->placeAt(0);
  return size() > 1 || first.sound ||
         (first.arrays && std::ranges::any_of(first.arrays->arrays, &SampleArray::stacked));
}

Fingerprint SampleSet::fingerprint() const {
  Fingerprint all = fingerprintOf(state_->indices, statePairsText(source().streaming.states));
  for (const SampleFeed& feed : state_->feeds) all = fingerprintOf(all, feed.files->fingerprint());
  return all;
}

const std::vector<std::string>& SampleSet::notes() const { return state_->notes; }

Ints spreadIndices(int64_t available, int64_t wanted) {
  Ints indices(std::min(wanted, available));
  for (int64_t i = 0; i < std::ssize(indices); ++i)
    indices[i] = i * available / std::ssize(indices);
  return indices;
}

}  // namespace lowerdeck
