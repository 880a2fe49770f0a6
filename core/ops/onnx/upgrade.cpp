// Old signatures of standard operators, spelled in the modern ones.

#include <algorithm>
#include <map>

#include "core/ops/onnx/onnx_op.h"
#include "core/ops/onnx/schema.h"

namespace lowerdeck {
namespace {

constexpr int64_t kOldestOpset = 7;

// A node on its way to the modern signature.
struct Upgrading {
  Builder& builder;
  OnnxOp op;  // Its opset is still the old one.
  ValueIds inputs;
  int outputCount;

  void setInput(size_t index, ValueId value) {
    if (inputs.size() <= index) inputs.resize(index + 1, ValueId::None);
    inputs[index] = value;
  }
  void moveIntsToInput(const std::string& attribute, size_t index) {
    if (const auto* list = op.find<Ints>(attribute))
      setInput(index, builder.int64s(*list, attribute));
    op.erase(attribute);
  }
  void moveFloatToInput(const std::string& attribute, size_t index) {
    if (const auto* number = op.find<float>(attribute)) {
      setInput(index, builder.scalar(*number, builder.type(inputs[0]).element));
    }
    op.erase(attribute);
  }
  Result<ValueIds> add() {
    op.opset = kModernOpset;
    return builder.addMany(op, inputs, outputCount);
  }
};

Result<ValueIds> upgradeAxes(Upgrading& node) {
  node.moveIntsToInput("axes", 1);
  return node.add();
}

Result<ValueIds> upgradeClip(Upgrading& node) {
  node.moveFloatToInput("min", 1);
  node.moveFloatToInput("max", 2);
  return node.add();
}

Result<ValueIds> upgradePad(Upgrading& node) {
  node.moveIntsToInput("pads", 1);
  node.moveFloatToInput("value", 2);
  return node.add();
}

Result<ValueIds> upgradeSlice(Upgrading& node) {
  node.moveIntsToInput("starts", 1);
  node.moveIntsToInput("ends", 2);
  node.moveIntsToInput("axes", 3);
  return node.add();
}

Result<ValueIds> upgradeSplit(Upgrading& node) {
  node.moveIntsToInput("split", 1);
  if (node.inputs.size() < 2 || node.inputs[1] == ValueId::None) {
    node.inputs.resize(1);
    node.op.set({"num_outputs", node.outputCount});
  }
  return node.add();
}

// Before opset 13 these work on everything from `axis` on, as one row.
Result<ValueIds> upgradeSoftmax(Upgrading& node) {
  const ValueId input = node.inputs[0];
  const TensorType& type = node.builder.type(input);
  const int64_t axis = node.op.getInt("axis", 1);
  if (axis == -1 ||
      (type.ranked &&
       std::ranges::all_of(std::span(type.shape).subspan(TRY(normalizeAxis(axis, type.rank())) + 1),
                           [](int64_t dim) { return dim == 1; }))) {
    node.op.set({"axis", axis});
    return node.add();
  }
  node.inputs = {addOnnx(node.builder, "Flatten", {input}, {{"axis", axis}})};
  node.op.set({"axis", 1});
  const ValueId rows = TRY(node.add())[0];
  if (type.hasStaticShape()) return ValueIds{addReshape(node.builder, rows, type.shape)};
  return ValueIds{
      addOnnx(node.builder, "Reshape", {rows, addOnnx(node.builder, "Shape", {input})})};
}

// Upsample and the first Resize have one sampling grid, which later ones call asymmetric.
Result<ValueIds> upgradeUpsample(Upgrading& node) {
  if (const auto* scales = node.op.find<std::vector<float>>("scales")) {
    node.setInput(1, node.builder.constant(Tensor::list(*scales), "scales"));
  }
  if (node.inputs.size() != 2) return fail("{} lacks its scales.", node.op.type);
  const Constant scales = node.builder.value(node.inputs[1]).constant;
  if (scales && !isFloat(scales.element())) return fail("Its scales are not floats.");
  const bool nearest = node.op.getString("mode", "nearest") == "nearest";
  node.op.type = "Resize";
  node.op.attributes = {{"mode", nearest ? "nearest" : "linear"},
                        {"coordinate_transformation_mode", "asymmetric"}};
  node.inputs.insert(node.inputs.begin() + 1, ValueId::None);
  if (!nearest) return node.add();

  // ONNX Runtime rounds up on the axes that shrink; the specification of that time is silent.
  // A modern Resize rounds one way, so the axes that grow beside them take a second one.
  std::vector<float> shrinking = scales ? scales.load().toFloats() : std::vector<float>();
  std::vector<float> growing = shrinking;
  for (float& scale : shrinking) scale = std::min(scale, 1.0F);
  for (float& scale : growing) scale = std::max(scale, 1.0F);
  const std::vector<float> ones(shrinking.size(), 1.0F);
  node.op.set({"nearest_mode", shrinking != ones ? "ceil" : "floor"});
  if (shrinking != ones && growing != ones) {
    node.inputs[2] = node.builder.constant(Tensor::list(shrinking), "scales");
    const ValueId shrunk = TRY(node.add())[0];
    node.inputs[0] = shrunk;
    node.inputs[2] = node.builder.constant(Tensor::list(growing), "scales");
    node.op.set({"nearest_mode", "floor"});
  }
  return node.add();
}

Result<ValueIds> upgradeResize(Upgrading& node) {
  if (node.op.opset <= 10) return upgradeUpsample(node);
  if (node.op.getString("coordinate_transformation_mode", "") == "tf_half_pixel_for_nn") {
    // floor((x + 0.5) / scale) is (x + 0.5) / scale - 0.5 rounded half up.
    if (node.op.getString("mode", "nearest") != "nearest" ||
        node.op.getString("nearest_mode", "") != "floor") {
      return fail("Later opsets have tf_half_pixel_for_nn only for nearest sampling with floor.");
    }
    node.op.set({"coordinate_transformation_mode", "half_pixel"});
    node.op.set({"nearest_mode", "round_prefer_ceil"});
  }
  // An empty tensor used to stand for an omitted input.
  for (ValueId& input : std::span(node.inputs).subspan(1)) {
    if (input != ValueId::None && node.builder.shape(input) == Shape{0}) input = ValueId::None;
  }
  return node.add();
}

Result<ValueIds> upgradeTopK(Upgrading& node) {
  node.setInput(1, node.builder.int64s({node.op.getInt("k", 0)}, "k"));
  node.op.erase("k");
  return node.add();
}

Result<ValueIds> upgradeDropout(Upgrading& node) {
  node.moveFloatToInput("ratio", 1);
  const ElementType maskType =
      node.op.opset < 10 ? node.builder.type(node.inputs[0]).element : ElementType::Bool;
  ValueIds outputs = TRY(node.add());
  if (outputs.size() > 1 && maskType != ElementType::Bool) {
    outputs[1] = addCast(node.builder, outputs[1], maskType);
  }
  return outputs;
}

// With spatial = 0, every element of a sample has its own parameters, as if it were a channel.
Result<ValueIds> upgradeBatchNormalization(Upgrading& node) {
  const bool isPerElement = node.op.getInt("spatial", 1) == 0 && node.inputs.size() > 1 &&
                            node.inputs[1] != ValueId::None &&
                            node.builder.type(node.inputs[1]).rank() > 1;
  node.op.erase("spatial");
  if (!isPerElement) return node.add();
  const TensorType& data = node.builder.type(node.inputs[0]);
  if (!data.hasStaticShape() || data.rank() < 2) {
    return fail("With spatial = 0, the shape of its input must be fixed.");
  }
  const int64_t features = stridesOf(data.shape)[0];
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const ValueId id = node.inputs[i];
    if (i > 0 && (id == ValueId::None || elementCount(node.builder.shape(id)) != features)) {
      return fail("With spatial = 0, each parameter needs {} values.", features);
    }
    node.inputs[i] =
        addReshape(node.builder, id, i == 0 ? Shape{data.shape[0], features} : Shape{features});
  }
  ValueIds outputs = TRY(node.add());
  outputs[0] = addReshape(node.builder, outputs[0], data.shape);
  return outputs;
}

// Opset 18 has one scale and bias for each group, and opset 21 one for each channel.
Result<ValueIds> upgradeGroupNormalization(Upgrading& node) {
  const Shape& shape = node.builder.shape(node.inputs[0]);
  const int64_t groups = node.op.getInt("num_groups", 0);
  if (shape.size() < 2 || shape[1] < 0) return fail("The number of channels is not known.");
  if (groups < 1 || shape[1] % groups != 0) {
    return fail("{} channels do not divide into {} groups.", shape[1], groups);
  }
  Ints groupOfChannel;
  for (int64_t c = 0; c < shape[1]; ++c) groupOfChannel.push_back(c / (shape[1] / groups));
  for (ValueId& input : std::span(node.inputs).subspan(1)) {
    input = addOnnx(node.builder, "Gather", {input, node.builder.int64s(groupOfChannel)});
  }
  return node.add();
}

Result<ValueIds> upgradeScatter(Upgrading& node) {
  node.op.type = "ScatterElements";
  return node.add();
}

Result<ValueIds> upgradeRoiAlign(Upgrading& node) {
  node.op.set({"coordinate_transformation_mode", "output_half_pixel"});
  return node.add();
}

Result<ValueIds> upgradeGridSample(Upgrading& node) {
  const std::string mode = node.op.getString("mode", "bilinear");
  node.op.set({"mode", mode.starts_with("bi") ? mode.substr(2) : mode});
  return node.add();
}

Result<ValueIds> upgradeDft(Upgrading& node) {
  node.setInput(2, node.builder.constant(Tensor::scalar(node.op.getInt("axis", 1)), "axis"));
  node.op.erase("axis");
  return node.add();
}

struct Upgrade {
  int64_t modernSince;
  Result<ValueIds> (*apply)(Upgrading&);  // Null where there is no modern spelling.
};

const Upgrade* upgradeFor(const OnnxOp& op) {
  constexpr int64_t kNever = std::numeric_limits<int64_t>::max();
  static const std::map<std::string_view, Upgrade> kUpgrades{
      {"BatchNormalization", {9, upgradeBatchNormalization}},
      {"Clip", {11, upgradeClip}},
      {"DFT", {20, upgradeDft}},
      {"Dropout", {12, upgradeDropout}},
      {"GridSample", {20, upgradeGridSample}},
      {"GroupNormalization", {21, upgradeGroupNormalization}},
      {"Hardmax", {13, upgradeSoftmax}},
      {"LogSoftmax", {13, upgradeSoftmax}},
      {"Pad", {11, upgradePad}},
      {"Reduce", {18, upgradeAxes}},
      {"ReduceSum", {13, upgradeAxes}},
      {"Resize", {13, upgradeResize}},
      {"RoiAlign", {16, upgradeRoiAlign}},
      {"Scan", {9, nullptr}},
      {"Scatter", {kNever, upgradeScatter}},
      {"Slice", {10, upgradeSlice}},
      {"Softmax", {13, upgradeSoftmax}},
      {"Split", {18, upgradeSplit}},
      {"Squeeze", {13, upgradeAxes}},
      {"TopK", {10, upgradeTopK}},
      {"Unsqueeze", {13, upgradeAxes}},
      {"Upsample", {kNever, upgradeUpsample}},
  };
  auto found = kUpgrades.find(op.type);
  if (found == kUpgrades.end() && op.type.starts_with("Reduce")) found = kUpgrades.find("Reduce");
  return found != kUpgrades.end() && op.opset < found->second.modernSince ? &found->second
                                                                          : nullptr;
}

bool predatesOldestOpset(const OnnxOp& op) {
  return op.opset < kOldestOpset &&
         schemaVersionOf(op) != schemaVersionOf(OnnxOp{.type = op.type, .opset = kOldestOpset});
}

}  // namespace

bool isOutdated(const OnnxOp& op) {
  return op.domain.empty() && (upgradeFor(op) != nullptr || predatesOldestOpset(op));
}

Result<ValueIds> OnnxOp::spell(Builder& builder, const ValueIds& inputs, int outputCount) const {
  if (!isOutdated(*this)) return builder.addMany(*this, inputs, outputCount);
  if (predatesOldestOpset(*this) || !upgradeFor(*this)->apply) {
    return fail("The {} of opset {} is too old to convert. Export the model with a later opset.",
                type, opset);
  }
  if (inputs.empty() || inputs[0] == ValueId::None) return fail("{} lacks its input.", type);
  Upgrading node{builder, *this, inputs, outputCount};
  return upgradeFor(*this)->apply(node);
}

}  // namespace lowerdeck
