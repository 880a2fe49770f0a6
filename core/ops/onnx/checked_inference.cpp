#include "core/ops/onnx/checked_inference.h"

#include <fmt/core.h>

#include <array>
#include <limits>

#include "core/graph/limits.h"

namespace lowerdeck {
namespace {

struct Bounds {
  const char* attribute;
  int64_t least;
  int64_t most;
};

constexpr int64_t kMaxCount = std::numeric_limits<int32_t>::max();
constexpr std::array kBounds{
    Bounds{"axis", -kMaxRank, kMaxRank}, Bounds{"batch_dims", 0, kMaxRank},
    Bounds{"blocksize", 1, kMaxCount},   Bounds{"kv_num_heads", 1, kMaxCount},
    Bounds{"q_num_heads", 1, kMaxCount}, Bounds{"size", 1, kMaxWindow},
};

void checkAttributes(const onnx::OpSchema& schema, const onnx::InferenceContext& node) {
  for (const auto& [name, least, most] : kBounds) {
    const onnx::AttributeProto* attribute = node.getAttribute(name);
    if (!attribute || !schema.attributes().contains(name)) continue;
    if (attribute->i() < least || attribute->i() > most) {
      throw onnx::InferenceError(
          fmt::format("The attribute '{}' cannot be {}.", name, attribute->i()));
    }
  }
}

void checkClipBounds(const onnx::InferenceContext& node) {
  for (size_t i = 1; i < node.getNumInputs(); ++i) {
    if (!onnx::hasInputShape(node, i)) continue;
    for (const auto& dimension : onnx::getInputShape(node, i).dim()) {
      if (dimension.has_dim_value() && dimension.dim_value() != 1) {
        throw onnx::InferenceError("Each bound must be a single number.");
      }
    }
  }
}

}  // namespace

void inferChecked(const onnx::OpSchema& schema, onnx::InferenceContext& node) {
  checkAttributes(schema, node);
  if (schema.Name() == "Clip") checkClipBounds(node);
  schema.GetTypeAndShapeInferenceFunction()(node);
}

}  // namespace lowerdeck
