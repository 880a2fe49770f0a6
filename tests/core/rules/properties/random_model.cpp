#include "tests/core/rules/properties/random_model.h"

#include <random>

#include "core/base/text.h"
#include "core/tensor/shape.h"

namespace lowerdeck::test {
namespace {

class RandomModel {
 public:
  explicit RandomModel(uint32_t seed) : random_(seed), shape_{pick(1, 2), pick(2, 4)} {
    for (int64_t axes = pick(1, 3); axes > 0; --axes) shape_.push_back(pick(3, 8));
    last_ = declare("x", shape_);
    // Later, a rounding cast would turn a difference in the last bit into a whole step.
    if (pick(0, 3) == 0) castThrough(oneOf({"6", "10"}));
    for (int64_t layers = pick(3, 6); layers > 0; --layers) addLayer();
  }

  std::string text() const {
    return fmt::format(
        R"(<ir_version: 11, opset_import: ["" : {}]> g ({}) => (float[] {}) {{ {} }})", opset_,
        listText(inputs_), last_, nodes_);
  }

 private:
  int64_t pick(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }
  std::string oneOf(const std::vector<std::string>& words) {
    return words[pick(0, std::ssize(words) - 1)];
  }

  std::string declare(const std::string& prefix, const Shape& shape) {
    const std::string name = fmt::format("{}{}", prefix, inputs_.size());
    inputs_.push_back(fmt::format("float[{}] {}", listText(shape), name));
    return name;
  }
  // Now and then it is only known at run time.
  std::string parameter(const Shape& shape) { return declare(pick(0, 7) == 0 ? "x" : "w_", shape); }

  void append(const std::string& op, std::vector<std::string> operands = {}) {
    operands.insert(operands.begin(), last_);
    last_ = fmt::format("v{}", ++count_);
    nodes_ += fmt::format("\n{} = {} ({})", last_, op, listText(operands));
  }

  void castThrough(const std::string& type) {
    append("Cast <to = " + type + ">");
    append("CastLike", {"x0"});
  }

  void addLayer() {
    const std::string input = last_;
    const Shape inputShape = shape_;
    const int64_t kind = pick(0, 9);
    if (kind < 4) {
      addConvolution(/*isTransposed=*/kind < 2 && elementCount(shape_) < 1000);
    } else if (kind < 8) {
      addNormalization();
    } else if (kind == 8) {
      castThrough(oneOf({"1", "11"}));
    } else {
      append("Relu");
    }
    if (shape_ == inputShape && pick(0, 3) == 0) append("Add", {input});
  }

  void addNormalization() {
    const Shape channels{shape_[1]};
    const int64_t axis = pick(1, std::ssize(shape_) - 1);
    const Shape trailing(shape_.begin() + axis, shape_.end());
    switch (pick(0, 6)) {
      case 0:
        return append("InstanceNormalization", {parameter(channels), parameter(channels)});
      case 1: {
        // Drawn apart: compilers evaluate arguments in different orders.
        const int64_t groups = divisorOfChannels();
        // ONNX Runtime takes the variance as E[x²] - E[x]², so with a small epsilon it is wrong
        // by 1e-4 on a nearly constant group.
        return append(fmt::format("GroupNormalization <num_groups = {}, epsilon = 0.1>", groups),
                      {parameter(channels), parameter(channels)});
      }
      case 2:
        return append(fmt::format("LayerNormalization <axis = {}, epsilon = 0.1>", axis),
                      {parameter(trailing), parameter(trailing)});
      case 3:
        // RMSNormalization needs opset 23, where ONNX Runtime has no LpNormalization.
        if (opset_ < 23)
          return append(fmt::format("LpNormalization <axis = {}, p = {}>", axis, pick(1, 2)));
        return append(fmt::format("RMSNormalization <axis = {}, epsilon = 0.1>", axis),
                      {parameter(trailing)});
      default:
        return append("BatchNormalization", {parameter(channels), parameter(channels),
                                             parameter(channels), declare("p_", channels)});
    }
  }

  int64_t divisorOfChannels() {
    int64_t divisor = pick(1, shape_[1]);
    while (shape_[1] % divisor != 0) --divisor;
    return divisor;
  }

  struct Sliding {
    Ints strides, dilations, before, after, extra;
  };

  // Chooses how the kernel slides along one axis, resizes that axis (never below 2) and gives the
  // kernel's size.
  int64_t slideAlong(int64_t& size, bool isTransposed, const std::string& mode, Sliding& sliding) {
    const bool isSame = mode.starts_with("SAME");
    const int64_t stride = sliding.strides.emplace_back(size > 4 || isTransposed ? pick(1, 2) : 1);
    // ONNX Runtime has no dilated SAME.
    const int64_t dilation = sliding.dilations.emplace_back(isSame || size < 7 ? 1 : pick(1, 2));
    const int64_t kernel = isTransposed ? pick(stride, 3) : pick(1, std::min<int64_t>(3, size - 1));
    const int64_t reach = (kernel - 1) * dilation + 1;
    const int64_t most = mode == "NOTSET" ? (kernel - (isTransposed ? 1 : 0)) / 2 : 0;
    const int64_t before = sliding.before.emplace_back(pick(0, most));
    const int64_t pads = before + sliding.after.emplace_back(pick(0, most));
    const int64_t extra = sliding.extra.emplace_back(isSame ? 0 : pick(0, stride - 1));
    if (isTransposed) {
      size = isSame ? size * stride : (size - 1) * stride + reach - pads + extra;
    } else {
      size = isSame ? (size + stride - 1) / stride : (size + pads - reach) / stride + 1;
    }
    return kernel;
  }

  void addConvolution(bool isTransposed) {
    const int64_t groups = divisorOfChannels();
    const int64_t filters = groups * pick(groups == 1 ? 2 : 1, groups > 4 ? 1 : 3);
    const std::string mode = oneOf({"NOTSET", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
    Shape weights =
        isTransposed ? Shape{shape_[1], filters / groups} : Shape{filters, shape_[1] / groups};
    Sliding sliding;
    for (int64_t& size : std::span(shape_).subspan(2))
      weights.push_back(slideAlong(size, isTransposed, mode, sliding));
    shape_[1] = filters;

    std::string attributes =
        fmt::format(R"(group = {}, auto_pad = "{}", strides = [{}], dilations = [{}])", groups,
                    mode, listText(sliding.strides), listText(sliding.dilations));
    if (mode == "NOTSET")
      attributes +=
          fmt::format(", pads = [{}, {}]", listText(sliding.before), listText(sliding.after));
    if (isTransposed) attributes += fmt::format(", output_padding = [{}]", listText(sliding.extra));
    std::vector<std::string> operands{parameter(weights)};
    if (pick(0, 1) == 0) operands.push_back(parameter({filters}));
    append(fmt::format("{} <{}>", isTransposed ? "ConvTranspose" : "Conv", attributes), operands);
  }

  std::mt19937 random_;
  int64_t opset_ = pick(0, 1) == 0 ? 21 : 23;
  Shape shape_;  // Of the last value.
  std::vector<std::string> inputs_;
  std::string nodes_;
  std::string last_;
  int count_ = 0;
};

}  // namespace

std::string randomModelText(uint32_t seed) { return RandomModel(seed).text(); }

}  // namespace lowerdeck::test
