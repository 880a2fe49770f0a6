#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "core/graph/traits.h"
#include "core/graph/value.h"

namespace lowerdeck {

class Builder;

// A node's inputs as an operator sees them; null for an omitted one.
using Operands = std::vector<const Value*>;
using Types = std::vector<TensorType>;

enum class OpCategory {
  Convolution,
  Dense,
  Normalization,
  Activation,
  Pool,
  Arithmetic,
  Movement,
  Conversion,  // Cast, quantize, dequantize
  Constant,
  Other,
};

struct Property {
  std::string name;
  std::string text;
};

// An operator as people read it.
struct OpDescription {
  std::string title;    // "Depthwise Conv · Relu6"
  std::string summary;  // "96×1×3×3, bias 96"; may be empty
  OpCategory category = OpCategory::Other;
  std::vector<Property> properties;
  std::vector<std::string> inputNames;  // "input", "weights", "bias"; may be shorter than needed
  // For operators with filters, which are input 1: the axis that counts output channels.
  std::optional<int64_t> filterAxis;
};

// What a node computes. It holds any plain struct with these members:
//
//   std::string name() const;  // "onnx.Conv", "nn.Conv", "tfl.CONV_2D"
//   OpDescription describe(const Operands&) const;
//   Result<Types> infer(const Operands&, int outputCount) const;
//   Result<ValueIds> spell(Builder&, const ValueIds& inputs, int outputCount) const;
//
// `infer` checks the operands and gives the outputs' real types: it treats a quantized operand as
// float32 (see TensorType::realElement), and never returns quantization parameters.
//
// `spell` gives the operator's float meaning, by adding simpler operators (in the end, onnx.* ones)
// to the builder. It is only ever given real inputs: the caller dequantizes before and quantizes
// after.
//
// A backend's operators also have a function `OpTraits traitsOf(const T&)` in their namespace.
// They may leave their name and their title to that.
class Op {
 public:
  template <class T>
    requires(!std::is_same_v<T, Op>) && requires(const T& op) { op.describe(Operands{}); }
  Op(T op)  // NOLINT(google-explicit-constructor)
      : held_(std::make_shared<const Holder<T>>(std::move(op))) {}

  // Null if it is another kind of operator.
  template <class T>
  const T* as() const {
    return held_->tag == &tagOf<T> ? &static_cast<const Holder<T>&>(*held_).op : nullptr;
  }

  std::string name() const { return held_->name(); }
  std::string typeName() const { return name().substr(name().rfind('.') + 1); }  // "CONV_2D"
  const OpTraits& traits() const { return held_->traits; }
  OpDescription describe(const Operands& operands) const { return held_->describe(operands); }
  Result<Types> infer(const Operands& operands, int outputCount) const {
    return held_->infer(operands, outputCount);
  }
  Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int outputCount) const {
    return held_->spell(builder, inputs, outputCount);
  }

 private:
  // Its address names a type. Every rule asks every node, and dynamic_cast compares names.
  template <class T>
  static inline char tagOf = 0;

  struct Interface {
    virtual ~Interface() = default;
    virtual std::string name() const = 0;
    virtual OpDescription describe(const Operands&) const = 0;
    virtual Result<Types> infer(const Operands&, int) const = 0;
    virtual Result<ValueIds> spell(Builder&, const ValueIds&, int) const = 0;
    const char* tag = nullptr;
    OpTraits traits;
  };

  template <class T>
  struct Holder final : Interface {
    explicit Holder(T held) : op(std::move(held)) {
      tag = &tagOf<T>;
      if constexpr (requires { traitsOf(op); }) traits = traitsOf(op);
    }
    std::string name() const override {
      if constexpr (requires { op.name(); }) {
        return op.name();
      } else {
        return fmt::format("{}.{}", traits.backend, traits.type);
      }
    }
    OpDescription describe(const Operands& operands) const override {
      OpDescription description = op.describe(operands);
      if (description.title.empty()) description.title = traits.type;
      return description;
    }
    Result<Types> infer(const Operands& operands, int outputCount) const override {
      return op.infer(operands, outputCount);
    }
    Result<ValueIds> spell(Builder& builder, const ValueIds& inputs, int count) const override {
      return op.spell(builder, inputs, count);
    }
    T op;
  };

  std::shared_ptr<const Interface> held_;
};

}  // namespace lowerdeck
