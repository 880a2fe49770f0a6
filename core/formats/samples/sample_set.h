#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/fingerprint.h"
#include "core/base/task.h"
#include "core/formats/samples/picture.h"
#include "core/formats/samples/preprocessing.h"
#include "core/graph/graph.h"

namespace lowerdeck {

struct SampleSource {
  std::filesystem::path path;    // A picture, an .npy, an .npz, or a folder of them.
  std::filesystem::path labels;  // Empty if there are none, or if class folders give them.
  Preprocessing preprocessing;
};

// Inputs for one graph, loaded a sample at a time. Copies are cheap, and any thread may use them.
class SampleSet {
 public:
  // Fits the samples to the graph's input ports. Arrays are in the source model's axis order, or
  // in a converted port's where only that one fits. A set is never empty.
  static Result<SampleSet> open(const SampleSource& source, const Graph& graph,
                                const Task& task = {});

  // These samples, of which there is at least one, in this order.
  SampleSet subset(const Ints& indices) const;

  int64_t size() const;
  // "daisy/0012.png", or "test.npy[12]"
  std::string name(int64_t index) const;
  // One tensor for each input port, in its own axis order and element type.
  Result<std::vector<Tensor>> load(int64_t index) const;
  // The first input in RGB at the model's size, or nothing if it is not shaped like a picture.
  std::optional<Picture> preview(int64_t index) const;

  bool hasLabels() const;
  std::optional<int64_t> label(int64_t index) const;
  // By label. Empty unless class folders gave the labels.
  const std::vector<std::string>& classNames() const;
  // The name of the class folder, or else the number.
  std::string className(int64_t label) const;

  // False for arrays that hold just one sample, with no axis that counts samples.
  bool isStacked() const;
  // It changes when the files or their preprocessing do. Labels play no part.
  Fingerprint fingerprint() const;
  // What the user should know, such as files that were skipped.
  const std::vector<std::string>& notes() const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace lowerdeck
