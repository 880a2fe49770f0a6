#include "core/tflite/file/custom_meanings.h"
#include <flatbuffers/flexbuffers.h>
#include <cstring>
#include "core/tflite/ops/spelled.h"
#include "core/tflite/ops/transpose_conv.h"

namespace lowerdeck {
namespace {

using CustomMeaning = decltype(tfl::Opaque::meaning);

// MediaPipe's. Inputs: data, weights and bias. Its options are the padding, where 1 is SAME, and
// the strides along the width and the height.
CustomMeaning transposedConvolutionWithBias(const std::vector<uint8_t>& bytes,
                                            const Shape& output) {
  std::array<int32_t, 3> options{};
  if (bytes.size() < sizeof(options) || !isStatic(output)) return nullptr;
  std::memcpy(options.data(), bytes.data(), sizeof(options));
  const tfl::TransposeConv op{options[0] == 1 ? tfl::Padding::Same : tfl::Padding::Valid,
                              {options[2], options[1]}};
  return [=](Builder& builder, const ValueIds& inputs) {
    if (inputs.size() != 3) throw OperandError("It takes data, weights and a bias.");
    return ValueIds{
        builder.add(op, {builder.int32s(output, "output_shape"), inputs[1], inputs[0], inputs[2]})};
  };
}

// The end of an SSD. Inputs: box offsets [1, anchors, 4 or more], scores [1, anchors, classes],
// which may start with the background's, and anchors as centre and size. Outputs: corners,
// classes, scores and their count. Every list has y before x.
struct DetectionPostProcess {
  int64_t most = 0;
  int64_t classesOfEach = 1;
  int64_t mostOfAClass = 0;
  int64_t classes = 0;
  bool byClass = false;
  float lowestScore = 0;
  float overlap = 0;
  std::vector<float> scales;

  ValueIds operator()(Builder& builder, const ValueIds& inputs) const {
    if (inputs.size() != 3) throw OperandError("It takes boxes, scores and anchors.");
    const Expr anchors(builder, inputs[2]);
    const Expr offsets =
        Expr(builder, inputs[0]).at(0, 0).slice(1, 0, 4) / anchors.constant(Tensor::list(scales));
    const Expr centres = offsets.slice(1, 0, 2) * anchors.slice(1, 2) + anchors.slice(1, 0, 2);
    const Expr halves = offsets.slice(1, 2).apply("Exp") * 0.5 * anchors.slice(1, 2);
    const Expr boxes = concat({centres - halves, centres + halves}, 1);
    const Expr scores = Expr(builder, inputs[1]).at(0, 0).slice(1, -classes);
    const auto suppressed = [&](const Expr& byAnchor, int64_t count) {
      const Expr rows = boxes.unsqueeze({0}).apply(
          "NonMaxSuppression",
          {byAnchor.transpose({1, 0}).unsqueeze({0}), boxes.list({count}),
           boxes.constant(Tensor::list<float>({overlap})),
           boxes.constant(Tensor::list<float>({tfl::justBelow(lowestScore)}))});
      builder.setShape(rows, {.shape = {kFreeDim, 3}});
      return rows;
    };
    const auto best = [&](const Expr& numbers, const Expr& count, const Shape& shape) {
      const ValueIds top = builder.addMany(OnnxOp{"TopK"}, {numbers, count}, 2);
      for (const ValueId id : top) builder.setShape(id, {.shape = shape});
      return std::pair(Expr(builder, top[0]), Expr(builder, top[1]));
    };
    const auto results = [&](const Expr& places, const Expr& labels, const Expr& values,
                             const Expr& counted) {
      const auto fixed = [&](const Expr& rows) {
        return tfl::firstRowsOf(rows.to(ElementType::Float32), most * classesOfEach).unsqueeze({0});
      };
      return ValueIds{fixed(boxes.gather(places)), fixed(labels), fixed(values),
                      counted.size(0).to(ElementType::Float32)};
    };
    if (byClass) {
      const Expr all = suppressed(scores, mostOfAClass);
      const auto [values, order] =
          best(scores.transpose({1, 0}).apply("GatherND", {all.slice(1, 1)}),
               all.size(0).apply("Min", {all.list({most})}), {kFreeDim});
      return results(all.at(1, 2).gather(order), all.at(1, 1).gather(order), values, order);
    }
    const int64_t each = std::min(classesOfEach, classes);
    const auto [values, labels] = best(scores, scores.list({each}), {kFreeDim, each});
    const Expr kept = suppressed(values.slice(1, 0, 1), most).at(1, 2);
    const Shape flat{kFreeDim};
    return results(kept.unsqueeze({1}).apply("Tile", {kept.list({1, each})}).reshape(flat),
                   labels.gather(kept).reshape(flat), values.gather(kept).reshape(flat), kept);
  }
};

CustomMeaning detectionPostProcess(const std::vector<uint8_t>& bytes) {
  constexpr int64_t kMostRows = 1 << 12;
  if (!flexbuffers::VerifyBuffer(bytes.data(), bytes.size()) ||
      !flexbuffers::GetRoot(bytes).IsMap())
    return nullptr;
  const flexbuffers::Map options = flexbuffers::GetRoot(bytes).AsMap();
  const DetectionPostProcess op{
      options["max_detections"].AsInt64(),
      options["max_classes_per_detection"].AsInt64(),
      options["detections_per_class"].IsNull() ? 100 : options["detections_per_class"].AsInt64(),
      options["num_classes"].AsInt64(),
      options["use_regular_nms"].AsBool(),
      options["nms_score_threshold"].AsFloat(),
      options["nms_iou_threshold"].AsFloat(),
      {options["y_scale"].AsFloat(), options["x_scale"].AsFloat(), options["h_scale"].AsFloat(),
       options["w_scale"].AsFloat()}};
  const bool isSane = std::min({op.most, op.classesOfEach, op.classes}) >= 1 &&
                      std::max(op.most, op.classesOfEach) <= kMostRows;
  return isSane ? CustomMeaning(op) : nullptr;
}

}  // namespace

CustomMeaning customMeaningOf(const std::string& type, const schema::Operator& record,
                              const Shape& output) {
  const std::vector<uint8_t> bytes = elementsOf<uint8_t>(record.custom_options());
  if (type == "Convolution2DTransposeBias") return transposedConvolutionWithBias(bytes, output);
  return type == "TFLite_Detection_PostProcess" ? detectionPostProcess(bytes) : nullptr;
}

}  // namespace lowerdeck
