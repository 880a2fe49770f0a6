#include "core/ops/nn/block_moves.h"

#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck::nn {
namespace {

OpDescription describeBlockMove(const std::string& title, int64_t block) {
  return {.title = title,
          .summary = fmt::format("block {}", block),
          .category = OpCategory::Movement,
          .properties = {{"block", std::to_string(block)}},
          .inputNames = {"input"}};
}

Result<void> checkBlockMove(const Operands& operands, int64_t block) {
  if (operands.size() != 1 || !operands[0] || operands[0]->type.rank() != 4) {
    return fail("Expected one input of rank 4.");
  }
  if (block < 1) return fail("The block size is {}; expected a positive one.", block);
  return {};
}

// size * times / parts, where a free dimension stays free.
Result<int64_t> rescaledDimension(int64_t size, int64_t times, int64_t parts) {
  if (size == kFreeDim) return kFreeDim;
  if (size % parts != 0) return fail("An axis of {} does not divide by {}.", size, parts);
  return checkedElementCount({size / parts, times});
}

// Height and width grow by `up` and shrink by `down`; the channels make up for it.
Result<Types> inferBlockMove(const TensorType& data, int64_t up, int64_t down) {
  const int64_t height = TRY(rescaledDimension(data.shape[1], up, down));
  const int64_t width = TRY(rescaledDimension(data.shape[2], up, down));
  const int64_t channels = TRY(rescaledDimension(data.shape[3], down * down, up * up));
  return Types{{.element = data.realElement(), .shape = {data.shape[0], height, width, channels}}};
}

ValueIds spellBlockMove(Builder& builder, const std::string& type, ValueId input, int64_t block) {
  const ValueId planes = addTranspose(builder, input, toChannelsFirst(4));
  const ValueId moved = addOnnx(builder, type, {planes}, {{"blocksize", block}});
  return {addTranspose(builder, moved, toChannelsLast(4))};
}

}  // namespace

OpDescription DepthToSpace::describe(const Operands&) const {
  return describeBlockMove("DepthToSpace", block);
}

Result<Types> DepthToSpace::infer(const Operands& operands, int) const {
  TRY(checkBlockMove(operands, block));
  return inferBlockMove(operands[0]->type, block, 1);
}

Result<ValueIds> DepthToSpace::spell(Builder& builder, const ValueIds& inputs, int) const {
  return spellBlockMove(builder, "DepthToSpace", inputs[0], block);
}

OpDescription SpaceToDepth::describe(const Operands&) const {
  return describeBlockMove("SpaceToDepth", block);
}

Result<Types> SpaceToDepth::infer(const Operands& operands, int) const {
  TRY(checkBlockMove(operands, block));
  return inferBlockMove(operands[0]->type, 1, block);
}

Result<ValueIds> SpaceToDepth::spell(Builder& builder, const ValueIds& inputs, int) const {
  return spellBlockMove(builder, "SpaceToDepth", inputs[0], block);
}

}  // namespace lowerdeck::nn
