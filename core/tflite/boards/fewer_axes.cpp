// An operator on 5 or 6 axes  =>  RESHAPE -> the same on at most 4 -> RESHAPE

#include "core/tflite/boards/rewrites.h"
#include "core/tflite/lower/borders.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/ops/board_limits.h"

namespace lowerdeck::lowering {
namespace {

Ints constantInts(const Lowering& patch, size_t input) {
  const Value& value = patch.value(patch.input(input));
  if (!value.constant) throw OperandError(fmt::format("'{}' is computed at run time.", value.name));
  return value.constant.load().toInts();
}

ValueId transposeOnFewerAxes(Lowering& patch) {
  Permutation order = constantInts(patch, 1);
  for (int64_t& axis : order) axis += axis < 0 ? std::ssize(order) : 0;
  return transpose(patch, patch.input(0), order);
}

ValueId padOnFewerAxes(Lowering& patch) {
  const Ints pairs = constantInts(patch, 1);
  std::array<Ints, 2> amounts;
  for (size_t i = 0; i < pairs.size(); ++i) amounts[i % 2].push_back(pairs[i]);
  return pad(patch, patch.input(0), amounts[0], amounts[1], patch.input(2));
}

// Joins the leading axes of both inputs, as far as to leave `kept` axes after them. An input that
// has them in part is repeated to have them all.
ValueId onJoinedAxes(Lowering& patch, int64_t kept) {
  const Shape& result = patch.outputShape();
  const Shape leading(result.begin(), result.end() - kept);
  ValueIds inputs = patch.node().inputs;
  for (ValueId& input : inputs) {
    const Shape own = paddedToRank(patch.shape(input), std::ssize(result));
    Shape joined(own.end() - kept, own.end());
    const bool repeats = elementCount(own) == elementCount(joined);
    if (!repeats) {
      Shape whole = leading;
      whole.insert(whole.end(), joined.begin(), joined.end());
      input = broadcast(patch, input, whole);
    }
    joined.insert(joined.begin(), repeats ? 1 : elementCount(leading));
    input = reshape(patch, input, joined);
  }
  return reshape(patch, patch.addMain(patch.node().op, inputs), result);
}

}  // namespace

ValueId withFewerAxes(Lowering& patch) {
  patch.limitRank(tfl::kMostBoardAxes);
  if (tfl::isOneOf(patch.node(), {Builtin::TRANSPOSE})) return transposeOnFewerAxes(patch);
  if (tfl::isOneOf(patch.node(), {Builtin::PAD, Builtin::PADV2})) return padOnFewerAxes(patch);
  return onJoinedAxes(patch, tfl::kMostBoardAxes - 1);
}

}  // namespace lowerdeck::lowering
