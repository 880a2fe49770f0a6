#include "core/ops/onnx/window_attributes.h"
#include "core/base/text.h"
#include "core/graph/limits.h"

namespace lowerdeck {

Result<Window> windowAttributesOf(const OnnxOp& op, const Ints& kernel) {
  Window window{.kernel = op.getInts("kernel_shape", kernel)};
  if (window.kernel.empty()) return fail("It has no kernel_shape.");
  if (!kernel.empty() && window.kernel != kernel) {
    return fail("kernel_shape is {}, but the weights' kernel is {}.", shapeText(window.kernel),
                shapeText(kernel));
  }
  const auto read = [&](std::string_view name, int64_t count, int64_t least) -> Result<Ints> {
    Ints list = op.getInts(name);
    if (list.empty()) list.assign(count, least);
    const auto isUsable = [&](int64_t entry) { return entry >= least && entry <= kMaxWindow; };
    if (std::ssize(list) == count && std::ranges::all_of(list, isUsable)) return list;
    return fail("{} is [{}]; expected {} of at least {} and at most {}.", name, listText(list),
                countText(count, "number"), least, kMaxWindow);
  };
  TRY(read("kernel_shape", window.rank(), 1));
  window.strides = TRY(read("strides", window.rank(), 1));
  window.dilations = TRY(read("dilations", window.rank(), 1));
  const Ints pads = TRY(read("pads", 2 * window.rank(), 0));
  window.padsBefore.assign(pads.begin(), pads.begin() + window.rank());
  window.padsAfter.assign(pads.begin() + window.rank(), pads.end());
  return window;
}

Result<AutoPad> autoPadOf(const OnnxOp& op) {
  const std::string mode = op.getString("auto_pad", "NOTSET");
  if (mode == "NOTSET" || mode.empty()) return AutoPad::NotSet;
  if (mode == "VALID") return AutoPad::Valid;
  if (mode == "SAME_UPPER") return AutoPad::SameUpper;
  if (mode == "SAME_LOWER") return AutoPad::SameLower;
  return fail("auto_pad is '{}'; expected NOTSET, VALID, SAME_UPPER or SAME_LOWER.", mode);
}

Window withAutoPad(Window window, AutoPad mode, const Shape& spatialInput) {
  if (mode == AutoPad::NotSet) return window;
  if (mode == AutoPad::Valid) {
    window.padsBefore = window.padsAfter = Ints(window.rank());
    return window;
  }
  window = window.withSamePadding(spatialInput);
  if (mode == AutoPad::SameLower) std::swap(window.padsBefore, window.padsAfter);
  return window;
}

Attribute paddingAttributeOf(const Window& window) {
  if (window.padsFollowSize) return {"auto_pad", std::string("SAME_UPPER")};
  return {"pads", window.onnxPads()};
}

}  // namespace lowerdeck
