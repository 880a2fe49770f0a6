#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/graph/graph.h"
#include "core/samples/truth/truth.h"

namespace lowerdeck {

// The length of the main output if that is one row of class scores, and otherwise 0.
int64_t classCountOf(const Graph& graph, const Streaming& streaming = {});

// At most `wanted` of the numbers below `available`, evenly spaced from 0.
Ints spreadIndices(int64_t available, int64_t wanted);

// What the state inputs hold, by their index: real numbers, in the port's axis order.
using States = std::map<size_t, Tensor>;
using StateTrack = std::vector<States>;  // By sample of a whole set.

// Samples that follow each other in time: the frames of a file, or the pictures of a folder.
struct Stream {
  int64_t begin = 0;
  int64_t end = 0;
};

// Inputs for one graph, loaded a sample at a time. Copies are cheap, and any thread may use them.
class SampleSet {
 public:
  SampleSet() = default;
  // Fits the samples to the graph's input ports. Arrays are in the source model's axis order, or
  // in a converted port's where only that one fits. A set is never empty. Pictures need a stated
  // preprocessing, unless an integer input leaves no doubt about it.
  static Result<SampleSet> open(SampleSource source, const Graph& graph, const Task& task = {});

  // These samples, of which there is at least one, in this order.
  SampleSet subset(const Ints& indices) const;
  // The same pictures, normalized otherwise. Nothing if that does not suit the input's channels.
  std::optional<SampleSet> normalizedAs(const Normalization& normalization) const;
  // With one of labelings(), and a note that says which.
  SampleSet labelledAs(size_t labeling) const;
  // At most `count` of them, from all over the set.
  SampleSet spread(int64_t count) const;
  // The set that this one was taken from, and where a sample stands in that.
  SampleSet whole() const;
  int64_t indexInWhole(int64_t index) const;
  // load() gives the float model's states. Until they are known, they are zeros.
  SampleSet withStates(StateTrack track) const;
  SampleSet withConvertedStates(StateTrack track) const;
  States convertedStates(int64_t index) const;  // Empty unless they were given.
  // The one that a sample belongs to.
  Stream streamAt(int64_t index) const;

  int64_t size() const;
  // "daisy/0012.png", or "test.npy[12]"
  std::string name(int64_t index) const;
  // One tensor for each input port, in its own axis order and element type.
  Result<std::vector<Tensor>> load(int64_t index) const;
  // The first input in RGB at the model's size, or nothing if it is not shaped like a picture.
  std::optional<Picture> preview(int64_t index) const;

  // The values of the first input, of samples that are sound.
  Result<std::vector<float>> soundOf(int64_t index) const;

  bool arePictures() const;
  int64_t sampleRate() const;  // 0 unless they are sound.
  // With the preprocessing and the hop that are in effect.
  const SampleSource& source() const;
  const Preprocessing& preprocessing() const { return source().preprocessing; }
  const std::vector<InputSlot>& ports() const;
  // The files that the samples are read from.
  std::vector<std::filesystem::path> files() const;
  // Equal for samples of equal contents, wherever they lie.
  Result<Fingerprint> contentsOf(int64_t index) const;
  // Whether the set shows nothing: pictures of one colour, or the same one number throughout.
  Result<bool> isBlank() const;

  // The first is in effect.
  Labelings labelings() const;
  bool hasLabels() const;
  std::optional<int64_t> label(int64_t index) const;
  // By label. Empty unless the classes were given by name.
  const std::vector<std::string>& classNames() const;
  int64_t givenNameCount() const;  // In the file of class names.
  // From the file of class names or from the labels, or else the number.
  std::string className(int64_t label) const;
  // With boxes, labelings() are the ways to number their categories.
  bool hasBoxes() const;
  bool hasTrueOutputs() const;
  Result<std::optional<Detections>> boxesOf(int64_t index) const;
  Result<std::optional<TrueOutput>> trueOutputOf(int64_t index, const OutputForm& form) const;

  // False for arrays that hold just one sample, with no axis that counts samples.
  bool isStacked() const;
  // It changes when the files, their preprocessing or the state pairs do. Labels play no part.
  Fingerprint fingerprint() const;
  // What the user should know, such as files that were skipped.
  const std::vector<std::string>& notes() const;

 private:
  struct State;
  explicit SampleSet(State state);

  std::shared_ptr<const State> state_;
};

}  // namespace lowerdeck
