#pragma once

#include "core/ops/nn/window.h"
#include "core/ops/onnx/onnx_op.h"

namespace lowerdeck {

// The kernel, strides, dilations and explicit pads of a Conv, ConvTranspose or pool, checked and
// with their defaults. An empty `kernel` means that kernel_shape is required.
Result<Window> windowAttributesOf(const OnnxOp& op, const Ints& kernel = {});

enum class AutoPad { NotSet, Valid, SameUpper, SameLower };
Result<AutoPad> autoPadOf(const OnnxOp& op);

// The window with auto_pad turned into explicit pads. SAME needs a static input.
// `pads` or `auto_pad`.
Attribute paddingAttributeOf(const Window& window);

Window withAutoPad(Window window, AutoPad mode, const Shape& spatialInput);

}  // namespace lowerdeck
