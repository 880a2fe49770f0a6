#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/graph/builder.h"

namespace lowerdeck {

// Operators that we write, and that rules match, have the signatures of this opset. Tidy upgrades
// older nodes whose signature has changed since; later opsets only add types and attributes.
inline constexpr int64_t kModernOpset = 21;

// An attribute of a kind that we do not interpret, as a serialized AttributeProto.
struct ForeignAttribute {
  std::string bytes;
};

struct Attribute {
  std::string name;
  std::variant<int64_t, float, std::string, Ints, std::vector<float>, std::vector<std::string>,
               Constant, ForeignAttribute>
      value;
};

// Any ONNX node, as a lossless record. libonnx gives it its types.
struct OnnxOp {
  std::string type;  // "Conv"
  std::vector<Attribute> attributes;
  int64_t opset = kModernOpset;  // The version of `domain` that gives it its meaning.
  std::string domain;
  std::string foreign;  // Documentation and metadata, as a serialized NodeProto.

  // Null if the attribute is missing or of another kind.
  template <class T>
  const T* find(std::string_view attribute) const {
    for (const Attribute& candidate : attributes) {
      if (candidate.name == attribute) return std::get_if<T>(&candidate.value);
    }
    return nullptr;
  }
  // The fallback is the specification's default.
  int64_t getInt(std::string_view attribute, int64_t fallback) const;
  float getFloat(std::string_view attribute, float fallback) const;
  std::string getString(std::string_view attribute, const std::string& fallback) const;
  Ints getInts(std::string_view attribute, const Ints& fallback = {}) const;
  void set(Attribute attribute);
  void erase(std::string_view attribute);

  std::string name() const;
  OpDescription describe(const Operands& operands) const;
  Result<Types> infer(const Operands& operands, int outputCount) const;
  // The same computation with modern signatures.
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const;
};

// The node's operator if it is this standard one, with its modern signature; otherwise null.
// `node` may be null.
const OnnxOp* matchOnnx(const Node* node, std::string_view type);
inline const OnnxOp* matchOnnx(const Node& node, std::string_view type) {
  return matchOnnx(&node, type);
}
// The same for any standard operator.
const OnnxOp* matchOnnx(const Node& node);

// Whether the operator's inputs, attributes or meaning at its opset differ from the modern ones.
bool isOutdated(const OnnxOp& op);

// Whether each result comes from the elements at its own place, in inputs that broadcast.
bool isElementwise(const OnnxOp& op);

// Shorthands for spellings and rules.
ValueId addOnnx(Builder& builder, std::string type, const ValueIds& inputs,
                std::vector<Attribute> attributes = {});
// These add nothing where nothing would change, and fold into a constant. The first two keep
// quantization.
ValueId addTranspose(Builder& builder, ValueId input, const Permutation& permutation);
ValueId addReshape(Builder& builder, ValueId input, const Shape& shape);
ValueId addCast(Builder& builder, ValueId input, ElementType to);

}  // namespace lowerdeck
