#include "core/tflite/lower/sliding.h"

#include "core/base/text.h"
#include "core/tflite/lower/moves.h"

namespace lowerdeck::lowering {

std::optional<tfl::Padding> builtInPaddingFor(const Window& window, const Shape& data) {
  const Shape spatial = spatialShape(data, AxisOrder::ChannelsLast);
  const Shape output = window.outputShape(spatial).value_or(Shape{});
  if (window.padsFollowSize) return tfl::Padding::Same;
  for (const tfl::Padding padding : {tfl::Padding::Valid, tfl::Padding::Same}) {
    // The trailing pads need not be equal: what no window reaches does not matter.
    const Window other =
        tfl::windowOf(padding, window.kernel, window.strides, window.dilations, data);
    const Result<Shape> otherOutput = other.outputShape(spatial);
    const bool endsAlike =
        isStatic(spatial) || (other.padsAfter == window.padsAfter && !other.padsFollowSize);
    if (endsAlike && other.padsBefore == window.padsBefore && otherOutput &&
        *otherOutput == output) {
      return padding;
    }
  }
  return std::nullopt;
}

Window withUnitHeight(Window window) {
  for (Ints* ones : {&window.kernel, &window.strides, &window.dilations}) {
    ones->insert(ones->begin(), 1);
  }
  for (Ints* zeros : {&window.padsBefore, &window.padsAfter}) zeros->insert(zeros->begin(), 0);
  return window;
}

ValueId addUnitHeight(Lowering& patch, ValueId x) {
  const Shape shape = patch.shape(x);
  return reshape(patch, x, {shape[0], 1, shape[1], shape[2]});
}

ValueId dropUnitHeight(Lowering& patch, ValueId x) {
  const Shape shape = patch.shape(x);
  return reshape(patch, x, {shape[0], shape[2], shape[3]});
}

std::string paddingRemark(const Window& window, const Shape& data) {
  if (const auto padding = builtInPaddingFor(window, data)) {
    return fmt::format(" with {} padding", tfl::nameOf(*padding));
  }
  return fmt::format(", since neither SAME nor VALID gives the pads {} at stride {}",
                     listText(window.onnxPads()), shapeText(window.strides));
}

}  // namespace lowerdeck::lowering
