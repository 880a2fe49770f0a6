#pragma once

#include <array>
#include <string_view>

namespace lowerdeck {

// What a model is for. It decides how its outputs are judged.
enum class TaskKind { Classify, Detect, Segment, Restore, Embed, Frames, Tokens };

inline constexpr auto kTaskNames = std::to_array<std::string_view>(
    {"classify", "detect", "segment", "restore", "embed", "frames", "tokens"});

inline std::string_view nameOf(TaskKind kind) { return kTaskNames.at(static_cast<size_t>(kind)); }

}  // namespace lowerdeck
