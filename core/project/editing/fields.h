#pragma once

#include <type_traits>
#include <utility>

#include "core/edit/edit.h"

namespace lowerdeck {

enum class Need { Required, Optional };

// Calls visit(key, member, need, help) for each key of an edit's JSON object. The reader, the
// writer and the schema all go by it.
template <class Kind, class Visit>
void forEachField(Kind& e, const Visit& visit) {
  using namespace edit;
  using enum Need;
  using T = std::remove_const_t<Kind>;
  if constexpr (std::is_same_v<T, RenameNode>) {
    visit("node", e.node, Required, "The node's name");
    visit("to", e.to, Required, "Its new name");
  } else if constexpr (std::is_same_v<T, RenameTensor>) {
    visit("tensor", e.tensor, Required, "The name of a tensor, an input or an output");
    visit("to", e.to, Required, "Its new name");
  } else if constexpr (std::is_same_v<T, SetAttributes>) {
    visit("node", e.node, Required, "The node's name");
    visit("attributes", e.attributes, Optional, "New values, by attribute name");
    visit("reset", e.reset, Optional, "Attributes that return to their defaults");
  } else if constexpr (std::is_same_v<T, SetInputShapes>) {
    visit("shapes", e.shapes, Required, "By input name; a word is the name of a free dimension");
  } else if constexpr (std::is_same_v<T, Cut>) {
    visit("inputs", e.inputs, Optional, "Tensors that become inputs");
    visit("outputs", e.outputs, Optional, "Tensors that become the only outputs");
  } else if constexpr (std::is_same_v<T, AddOutput>) {
    visit("tensor", e.tensor, Required, "The tensor that becomes an output too");
  } else if constexpr (std::is_same_v<T, RemoveOutput>) {
    visit("output", e.output, Required, "The output's name");
  } else if constexpr (std::is_same_v<T, DeleteNode>) {
    visit("node", e.node, Required, "The node that goes, with all that depends on it");
  } else if constexpr (std::is_same_v<T, BypassNode>) {
    visit("node", e.node, Required, "The node's name");
    visit("input", e.input, Optional, "The input that stands in for its output, from 0");
  } else if constexpr (std::is_same_v<T, InsertNode>) {
    visit("op", e.op, Required, "The operator: Relu in an .onnx or .mnn, RELU in a .tflite");
    visit("name", e.name, Optional, "The new node's name");
    visit("after", e.after, Required, "The tensor that is its first input");
    visit("before", e.before, Optional, "The only node that is to read it; otherwise all do");
    visit("operands", e.operands, Optional, "Its other inputs: tensor names, numbers or lists");
    visit("attributes", e.attributes, Optional, "Values by attribute name");
  } else if constexpr (std::is_same_v<T, Reconnect>) {
    visit("node", e.node, Required, "The node's name");
    visit("input", e.input, Required, "Which of its inputs, from 0");
    visit("tensor", e.tensor, Required, "The tensor that it is to read");
  } else if constexpr (std::is_same_v<T, SetValues>) {
    visit("tensor", e.tensor, Required, "The constant's name");
    visit("start", e.start, Optional, "The first element to change, in row-major order");
    visit("values", e.values, Required, "Real numbers, also for a quantized constant");
  } else if constexpr (std::is_same_v<T, ReplaceConstant>) {
    visit("tensor", e.tensor, Required, "The constant's name");
    visit("file", e.file, Required, "An .npy, relative to the recipe");
  } else if constexpr (std::is_same_v<T, BakePreprocessing>) {
    visit("input", e.input, Required, "The input that is to take RGB pixels from 0 to 255");
    visit("mean", e.mean, Optional, "One value, or one for each channel in the model's order");
    visit("std", e.std, Optional, "Likewise");
    visit("bgr", e.bgr, Optional, "The model was trained on blue, green, red");
  } else if constexpr (std::is_same_v<T, SetScale>) {
    visit("tensor", e.tensor, Required, "A quantized tensor, or the float one that it stands for");
    visit("channel", e.channel, Optional, "From 0; otherwise every channel");
    visit("scale", e.scale, Optional, "Left out, it stays");
    visit("zero_point", e.zeroPoint, Optional, "Left out, it stays");
  } else if constexpr (std::is_same_v<T, SetMetadata>) {
    visit("key", e.key, Required, "The entry's name");
    visit("value", e.value, Optional, "Left out, the entry is removed");
  } else if constexpr (std::is_same_v<T, SkipPass>) {
    visit("pass", e.pass, Required, "A pass before lower");
  } else {
    static_assert(std::is_same_v<T, SkipRule>);
    visit("rule", e.rule, Required, "The rule's name, as steps --json gives it");
    visit("node", e.node, Optional, "The site of the one step to skip; otherwise all of them");
  }
}

// One of each kind, with its defaults.
inline std::vector<Edit> blankEdits() {
  return []<size_t... Index>(std::index_sequence<Index...>) {
    return std::vector<Edit>{Edit(std::in_place_index<Index>)...};
  }(std::make_index_sequence<std::variant_size_v<Edit>>());
}

}  // namespace lowerdeck
