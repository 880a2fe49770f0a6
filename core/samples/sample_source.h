#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include <algorithm>
#include "core/samples/preprocessing.h"
#include "core/samples/task_kind.h"

namespace lowerdeck {

// The output that each state input is fed from, by their names.
using StatePairs = std::map<std::string, std::string>;

// How files become the frames that a model takes one after another.
struct Streaming {
  int sampleRate = 0;  // In hertz. 0 keeps that of the files.
  int hop = 0;         // From one frame's start to the next. 0 makes one sample of each file.
  StatePairs states;

  bool feedsBack(const std::string& output) const {
    return std::ranges::count(states, output, &StatePairs::value_type::second) > 0;
  }
  bool operator==(const Streaming&) const = default;
};

struct SampleSource {
  std::filesystem::path path;    // A picture, a sound, an .npy, an .npz, or a folder of them.
  std::filesystem::path labels;  // Empty if there are none, or if class folders give them.
  Preprocessing preprocessing;
  Streaming streaming;
  std::filesystem::path classNames;
  std::optional<TaskKind> task;  // Unless it is given, it is guessed.

  bool operator==(const SampleSource&) const = default;
};

}  // namespace lowerdeck
