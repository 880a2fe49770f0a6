#include "core/kernels/fast/moves.h"

#include <array>
#include <cstring>

namespace lowerdeck::kernels::fast {
namespace {

using Axis = Move::Axis;

// Copies `bytes` for each index of an axis.
using RunCopier = void (*)(const Axis&, int64_t bytes, const std::byte* from, std::byte* to);

// A short run is one copy of kSize bytes, or two that overlap. With kSize 0 it is any run.
template <size_t kSize, bool kWhole>
void copyRuns(const Axis& axis, int64_t bytes, const std::byte* from, std::byte* to) {
  const auto copy = [bytes](const std::byte* source, std::byte* target) {
    std::memcpy(target, source, kSize == 0 ? bytes : kSize);
    if (!kWhole) std::memcpy(target + bytes - kSize, source + bytes - kSize, kSize);
  };
  const int64_t sourceStride = axis.sourceStride;
  const int64_t targetStride = axis.targetStride;
  for (const int64_t pick : axis.picks) {
    copy(from + pick * sourceStride, to);
    to += targetStride;
  }
  if (!axis.picks.empty()) return;
  for (int64_t i = 0, count = axis.count; i < count; ++i) {
    copy(from + i * sourceStride, to + i * targetStride);
  }
}

// The axis repeats one float.
void repeatWord(const Axis& axis, int64_t, const std::byte* from, std::byte* to) {
  uint32_t word = 0;
  std::memcpy(&word, from, sizeof word);
  for (int64_t i = 0, count = axis.count; i < count; ++i) std::memcpy(to + 4 * i, &word, 4);
}

template <size_t kSize = 64>
RunCopier copierOf(size_t bytes) {
  if (bytes >= 2 * kSize) return copyRuns<0, true>;
  if constexpr (kSize > 1) {
    if (bytes < kSize) return copierOf<kSize / 2>(bytes);
  }
  return bytes == kSize ? copyRuns<kSize, true> : copyRuns<kSize, false>;
}

// A move in bytes, with as few and as long runs as can be.
class CopyLoops {
 public:
  CopyLoops(const Move& move, int64_t elementBytes)
      : input_(move.input),
        source_(move.source * elementBytes),
        target_(move.target * elementBytes),
        runBytes_(elementBytes) {
    for (auto axis = move.axes.rbegin(); axis != move.axes.rend(); ++axis) {
      addOuter({axis->count, axis->sourceStride * elementBytes, axis->targetStride * elementBytes,
                axis->picks});
    }
    if (axes_.empty()) axes_.emplace_back();
    // A transposition runs faster with its longer axis inside.
    if (axes_.size() > 1 && axes_[0].count < 8 && axes_[1].count > axes_[0].count) {
      std::swap(axes_[0], axes_[1]);
    }
    const Axis& inner = axes_[0];
    const bool repeats = inner.sourceStride == 0 && inner.targetStride == 4 && runBytes_ == 4;
    copier_ = repeats ? repeatWord : copierOf(runBytes_);
  }

  // How many bytes it copies, if they are one run from the input's start, and otherwise 0.
  int64_t startBytes() const {
    const bool isOneRun = axes_.size() == 1 && axes_[0].count == 1 && axes_[0].picks.empty();
    return isOneRun && source_ == 0 ? runBytes_ : 0;
  }
  Part part() const { return {input_, target_}; }

  void run(const Buffers& buffers) const {
    const std::byte* from = buffers.inputs[input_] + source_;
    std::byte* to = buffers.output + target_;
    if (runBytes_ > 0 && from != to) runAxis(axes_.size() - 1, from, to);
  }

 private:
  void addOuter(Axis axis) {
    const auto continues = [&](int64_t sourceSize, int64_t targetSize) {
      return axis.picks.empty() && axis.sourceStride == sourceSize &&
             axis.targetStride == targetSize;
    };
    if (axis.count == 1 && axis.picks.empty()) return;
    if (axes_.empty() && continues(runBytes_, runBytes_)) {
      runBytes_ *= axis.count;
    } else if (Axis* inner = axes_.empty() ? nullptr : &axes_.back();
               inner && inner->picks.empty() &&
               continues(inner->count * inner->sourceStride, inner->count * inner->targetStride)) {
      inner->count *= axis.count;
    } else {
      axes_.push_back(std::move(axis));
    }
  }

  void runAxis(size_t level, const std::byte* from, std::byte* to) const {
    const Axis& axis = axes_[level];
    if (level == 0) return copier_(axis, runBytes_, from, to);
    for (int64_t i = 0; i < axis.count; ++i) {
      runAxis(level - 1, from + (axis.picks.empty() ? i : axis.picks[i]) * axis.sourceStride,
              to + i * axis.targetStride);
    }
  }

  size_t input_;
  int64_t source_;
  int64_t target_;
  int64_t runBytes_;
  std::vector<Axis> axes_;  // From the innermost.
  RunCopier copier_ = nullptr;
};

Move moveOf(const Shape& shape, const Ints& sourceStrides, const Ints& targetStrides) {
  Move move{.axes = std::vector<Axis>(shape.size())};
  for (size_t i = 0; i < shape.size(); ++i) {
    move.axes[i] = {shape[i], sourceStrides[i], targetStrides[i]};
  }
  return move;
}

}  // namespace

Move slicing(const Shape& input, const Ints& starts, const Ints& steps, const Shape& output) {
  Move move = moveOf(output, stridesOf(input), stridesOf(output));
  for (size_t i = 0; i < output.size(); ++i) {
    move.source += starts[i] * move.axes[i].sourceStride;
    if (output[i] > 1) move.axes[i].sourceStride *= steps[i];
  }
  return move;
}

Move transposing(const Shape& input, const Permutation& permutation) {
  const Shape output = permuted(input, permutation);
  return moveOf(output, permuted(stridesOf(input), permutation), stridesOf(output));
}

Move broadcasting(const Shape& input, const Shape& output) {
  const Shape padded = paddedToRank(input, std::ssize(output));
  Move move = moveOf(output, stridesOf(padded), stridesOf(output));
  for (size_t i = 0; i < output.size(); ++i) {
    if (padded[i] == 1) move.axes[i].sourceStride = 0;
  }
  return move;
}

Move picking(const Shape& input, std::vector<Ints> picks) {
  Shape output = input;
  for (size_t i = 0; i < input.size(); ++i) {
    if (!picks[i].empty()) output[i] = std::ssize(picks[i]);
  }
  Move move = moveOf(output, stridesOf(input), stridesOf(output));
  for (size_t i = 0; i < input.size(); ++i) move.axes[i].picks = std::move(picks[i]);
  return move;
}

Move pasting(size_t input, const Shape& part, const Shape& output, const Ints& corner) {
  Move move = moveOf(part, stridesOf(part), stridesOf(output));
  move.input = input;
  for (size_t i = 0; i < part.size(); ++i) move.target += corner[i] * move.axes[i].targetStride;
  return move;
}

std::vector<Move> concatenating(const std::vector<Shape>& parts, int64_t axis,
                                const Shape& output) {
  std::vector<Move> moves(parts.size());
  Ints corner(output.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    moves[i] = pasting(i, parts[i], output, corner);
    corner[axis] += parts[i][axis];
  }
  return moves;
}

Kernel mover(const std::vector<Move>& moves, int64_t elementBytes) {
  Kernel kernel;
  std::vector<CopyLoops> copies;
  copies.reserve(moves.size());
  for (const Move& move : moves) {
    copies.emplace_back(move, elementBytes);
    while (kernel.operands.size() <= move.input) kernel.operands.push_back(kernel.operands.size());
  }
  const auto longest = std::ranges::max_element(copies, {}, &CopyLoops::startBytes);
  if (longest->startBytes() > 0 && copies.size() > 1) {
    kernel.part = longest->part();
  } else if (longest->startBytes() > 0 && longest->part().start == 0) {
    kernel.overlap = Overlap::Copies;
  }
  kernel.run = [copies = std::move(copies)](const Buffers& buffers) {
    for (const CopyLoops& copy : copies) copy.run(buffers);
  };
  return kernel;
}

Kernel padder(const Move& move, const Tensor& fill, int64_t outputSize) {
  const int64_t elementBytes = sizeOf(fill.element());
  std::array<std::byte, kAlignment> line{};
  for (size_t i = 0; i < line.size(); ++i) line[i] = fill.bytes()[i % elementBytes];
  return {[=, copy = CopyLoops(move, elementBytes)](const Buffers& buffers) {
    const auto pattern = line;  // A copy, which a write to the output cannot change.
    std::byte* const end = buffers.output + outputSize * elementBytes;
    for (std::byte* to = buffers.output; to < end; to += pattern.size()) {
      std::memcpy(to, pattern.data(), pattern.size());
    }
    copy.run(buffers);
  }};
}

}  // namespace lowerdeck::kernels::fast
