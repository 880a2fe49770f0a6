#pragma once

#include <algorithm>
#include <cmath>
#include "core/ops/onnx/onnx_op.h"
#include "core/tflite/ops/operands.h"
#include "core/tflite/ops/padding.h"

namespace lowerdeck::tfl {

// Inputs: data [N, H, W, C], and the new height and width.
struct Resize {
  Builtin builtin = Builtin::RESIZE_BILINEAR;  // Or RESIZE_NEAREST_NEIGHBOR.
  bool alignCorners = false;
  bool halfPixelCenters = false;

  // The position that the nearest-neighbour kernel copies to each of `to` positions.
  Ints nearestSources(int64_t from, int64_t to) const {
    const int64_t inset = alignCorners && to > 1 ? 1 : 0;
    const float scale = static_cast<float>(from - inset) / static_cast<float>(to - inset);
    Ints sources;
    for (int64_t index = 0; index < to; ++index) {
      const float position = (static_cast<float>(index) + (halfPixelCenters ? 0.5F : 0.0F)) * scale;
      const float nearest = alignCorners ? std::round(position) : std::floor(position);
      sources.push_back(std::min(static_cast<int64_t>(nearest), from - 1));
    }
    return sources;
  }

  // The coordinate_transformation_mode with which ONNX samples where the bilinear kernel does.
  std::string onnxGrid() const {
    if (alignCorners) return "align_corners";
    return halfPixelCenters ? "half_pixel" : "asymmetric";
  }

  Expr spellAtRunTime(Expr image, const Expr& size) const {
    if (builtin == Builtin::RESIZE_BILINEAR) {
      const Expr none = image.constant(Tensor(ElementType::Float32, {0}));
      return image.transpose(toChannelsFirst(4))
          .apply("Resize", {none, none, concat({image.size(0), image.size(3), size})},
                 {{"mode", std::string("linear")}, {"coordinate_transformation_mode", onnxGrid()}})
          .transpose(toChannelsLast(4));
    }
    for (const int64_t axis : {1, 2}) {
      const Expr from = image.size(axis).to(ElementType::Float32);
      const Expr to = size.slice(0, axis - 1, axis).to(ElementType::Float32);
      const Expr scale = alignCorners ? (from - 1) / (to - 1).apply("Max", {1}) : from / to;
      const Expr position =
          (to.range() + (halfPixelCenters ? 0.5 : 0)) * scale + (alignCorners ? 0.5 : 0);
      image = image.gather(position.apply("Min", {from - 1}).to(ElementType::Int64), axis);
    }
    return image;
  }

  OptionTable options() {
    const Option corners{"align_corners", &alignCorners};
    const Option centers{"half_pixel_centers", &halfPixelCenters};
    if (builtin == Builtin::RESIZE_NEAREST_NEIGHBOR) return {74, {corners, centers}};
    return {15, {{"", Written::Nothing}, {"", Written::Nothing}, corners, centers}};
  }

  OpDescription describe(const Operands& operands) const {
    return {.summary = "to " + intsText(*operands[1]),
            .category = OpCategory::Movement,
            .properties = {{"align_corners", fmt::format("{}", alignCorners)},
                           {"half_pixel_centers", fmt::format("{}", halfPixelCenters)}},
            .inputNames = {"input", "size"}};
  }

  Result<Types> infer(const Operands& operands, int) const {
    TRY(checkOperands(operands, 2));
    TRY(checkRank(*operands[0], 4));
    if (builtin == Builtin::RESIZE_BILINEAR && alignCorners && halfPixelCenters) {
      return fail("align_corners and half_pixel_centers exclude each other.");
    }
    const Shape& data = operands[0]->type.shape;
    const Ints size = operands[1]->constant ? TRY(intsOf(*operands[1], 2)) : Ints(2, kFreeDim);
    Ints known{data[1], data[2]};
    std::erase(known, kFreeDim);
    if (operands[1]->constant) known.insert(known.end(), size.begin(), size.end());
    TRY(checkPositive("old and new sizes", known));
    return outputLike(*operands[0], {data[0], size[0], size[1], data[3]});
  }

  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int) const {
    const Shape data = builder.shape(inputs[0]);
    if (!isStatic(data) || !builder.value(inputs[1]).constant)
      return ValueIds{spellAtRunTime({builder, inputs[0]}, listOf(builder, inputs[1]))};
    const Ints size = TRY(intsOf(builder.value(inputs[1])));
    const bool isNearest = builtin == Builtin::RESIZE_NEAREST_NEIGHBOR;
    const auto repeats = [&](int64_t from, int64_t to) {
      Ints evenly = identityPermutation(to);
      for (int64_t& index : evenly) index = index * from / to;
      return to % from == 0 && std::has_single_bit(static_cast<uint64_t>(to / from)) &&
             nearestSources(from, to) == evenly;
    };
    if (isNearest && !(repeats(data[1], size[0]) && repeats(data[2], size[1]))) {
      // ONNX's Resize divides where TFLite multiplies, and so rounds some positions the other way.
      ValueId result = inputs[0];
      for (const int64_t axis : {1, 2}) {
        const ValueId sources =
            builder.int64s(nearestSources(data[axis], size[axis - 1]), "sources");
        result = addOnnx(builder, "Gather", {result, sources}, {{"axis", axis}});
      }
      return ValueIds{result};
    }
    const ValueId resized =
        addOnnx(builder, "Resize",
                {addTranspose(builder, inputs[0], toChannelsFirst(4)), ValueId::None, ValueId::None,
                 builder.int64s({data[0], data[3], size[0], size[1]}, "sizes")},
                {{"mode", std::string(isNearest ? "nearest" : "linear")},
                 {"nearest_mode", std::string("floor")},
                 {"coordinate_transformation_mode", isNearest ? "asymmetric" : onnxGrid()}});
    return ValueIds{addTranspose(builder, resized, toChannelsLast(4))};
  }
};

}  // namespace lowerdeck::tfl
