#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/rewrite/timeline.h"
#include "core/rules/options.h"

namespace lowerdeck::test {

// The value of a Result. An error fails the test with its message.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return std::move(result).take();
}

// The message of a Result that must be an error.
template <class T>
std::string errorOf(const Result<T>& result) {
  if (result) throw std::runtime_error("Expected an error.");
  return result.error().message;
}

// Reads a model in ONNX's text syntax. Without a header it has opset 21. Each node is named after
// its first output. An input whose name starts with "w_" becomes a constant of seeded values in
// [-1, 1], and one that starts with "p_" a constant in [0.5, 1.5].
Graph liftOnnxText(const std::string& text);
// The same model as a file's contents.
std::string onnxBytesFromText(const std::string& text);

// Runs the float passes up to and including the named one.
Timeline convertUntil(const Graph& source, std::string_view pass,
                      const PassOptions& options = {.ioLayout = IoLayout::Source});

const Node& nodeNamed(const Graph& graph, const std::string& name);
std::vector<std::string> opNames(const Graph& graph);  // In execution order.
// Every near miss, as "<node>: <reason>".
std::vector<std::string> declinedReasons(const Timeline& timeline);

// The first output for one float input.
std::vector<float> runFloat(const Graph& graph, const std::vector<float>& input);
// Values in [low, high], the same for the same seed.
Tensor seededFloats(const Shape& shape, uint32_t seed, float low = -4, float high = 4);

// Expects that the result is a valid graph that gives the source's outputs in ONNX Runtime on
// seeded inputs, within 1e-4 of the largest value, and that no step fails its check.
void expectSameResults(const Timeline& timeline);

// A path under ../shared. Null when that is missing, except in CI, where it fails the test.
std::optional<std::filesystem::path> sharedPath(const std::string& relative);

// An empty folder that is removed again.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace lowerdeck::test
