#pragma once

#include <functional>
#include <variant>

#include "core/tflite/ops/builtin.h"
#include "core/tflite/ops/padding.h"

// An operator's struct says how its fields lie in the file, for the reader, the writer and edits:
//
//   OptionTable options();
//   // Optional: what the reader takes from the first output and the intermediate tensors.
//   Result<void> adopt(const TensorType& output, const Types& intermediates);
namespace lowerdeck::tfl {

// One number of a list that users edit as a whole.
struct Entry {
  Ints* list;
  size_t index;
};

// The only value that the struct stands for. An operator with another stays opaque.
struct Required {
  std::variant<bool, int8_t, int32_t> value;
  std::string_view otherwise;
};

// Follows from the node, and is never read.
enum class Written { Nothing, InputCount, OutputCount, InputType, OutputType, BiasType };

struct Option {
  std::string_view name;  // Empty unless users edit it.
  std::variant<bool*, Activation*, Padding*, int32_t*, int64_t*, float*, Ints*, Entry, Required,
               Written>
      place;
  int32_t fallback = 0;  // The schema's default.
};

struct OptionTable {
  int tag = 0;  // In the schema's union BuiltinOptions.
  std::vector<Option> slots;
};

using OptionVisitor = std::function<Result<void>(const OptionTable&)>;

// The ways to a struct's options. In both, the visitor may set the fields.
struct OptionAccess {
  Result<Op> (*read)(Builtin, const OptionVisitor&, const TensorType& output,
                     const Types& intermediates);
  Result<Op> (*revise)(const Op&, const OptionVisitor&);
};

template <class T>
Result<void> visitOptions(T& op, const OptionVisitor& visit) {
  if constexpr (requires { op.options(); }) TRY(visit(op.options()));
  return {};
}

template <class T>
inline constexpr OptionAccess kStruct{
    [](Builtin builtin, const OptionVisitor& visit, const TensorType& output,
       const Types& intermediates) -> Result<Op> {
      T op;
      if constexpr (requires { op.builtin = builtin; }) op.builtin = builtin;
      TRY(visitOptions(op, visit));
      if constexpr (requires { &T::adopt; }) TRY(op.adopt(output, intermediates));
      return op;
    },
    [](const Op& old, const OptionVisitor& visit) -> Result<Op> {
      T op = *old.as<T>();
      TRY(visitOptions(op, visit));
      return op;
    }};

}  // namespace lowerdeck::tfl
