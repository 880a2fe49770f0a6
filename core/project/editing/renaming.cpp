#include "core/project/editing/renaming.h"

#include <algorithm>

#include "core/project/model_file.h"

namespace lowerdeck {
namespace {

struct Renaming {
  std::string from;
  std::string to;
  bool ofNode = false;
  bool ofTensor = false;

  void change(std::string& name, bool applies) const {
    if (applies && name == from) name = to;
  }
  void change(std::vector<std::string>& names, bool applies) const {
    for (std::string& name : names) change(name, applies);
  }
  template <class T>
  void change(std::map<std::string, T>& map, bool applies) const {
    if (!applies) return;
    if (auto entry = map.extract(from)) {
      entry.key() = to;
      map.insert(std::move(entry));
    }
  }

  template <class Kind>
  void operator()(Kind& edit) const {
    if constexpr (requires { edit.node; }) change(edit.node, ofNode);
    if constexpr (requires { edit.tensor; }) change(edit.tensor, ofTensor);
    if constexpr (requires { edit.output; }) change(edit.output, ofTensor);
  }
  void operator()(edit::SetInputShapes& edit) const { change(edit.shapes, ofTensor); }
  void operator()(edit::BakePreprocessing& edit) const { change(edit.input, ofTensor); }
  void operator()(edit::Cut& edit) const {
    change(edit.inputs, ofTensor);
    change(edit.outputs, ofTensor);
  }
  void operator()(edit::InsertNode& edit) const {
    change(edit.after, ofTensor);
    change(edit.before, ofNode);
    for (edit::Operand& operand : edit.operands) {
      if (auto* name = std::get_if<std::string>(&operand)) change(*name, ofTensor);
    }
  }

  // The fix of a range may name an input.
  void changeLateEntries(Recipe& recipe, bool ofInput) const {
    change(recipe.quantization.layers, ofNode);
    change(recipe.passes.inputShapes, ofTensor);
    change(recipe.passes.inputValues, ofTensor);
    for (Fix& fix : recipe.fixes) change(fix.layers, ofNode || ofInput);
    for (Edit& edit : recipe.edits) {
      if (stageOf(edit) != EditStage::Source) std::visit(*this, edit);
    }
  }
};

// In a .tflite a node and its output have one name.
std::optional<Renaming> renamingOf(const Recipe& recipe, const Edit& edit) {
  const bool isTflite = formatOf(recipe.model) == ModelFormat::Tflite;
  if (const auto* rename = std::get_if<edit::RenameNode>(&edit)) {
    return Renaming{rename->node, rename->to, true, isTflite};
  }
  const auto* rename = std::get_if<edit::RenameTensor>(&edit);
  if (!rename) return std::nullopt;
  return Renaming{rename->tensor, rename->to, isTflite, true};
}

}  // namespace

void followRenaming(Recipe& recipe, const Edit& added, const Graph& edited) {
  const std::optional<Renaming> renaming = renamingOf(recipe, added);
  if (!renaming) return;
  renaming->changeLateEntries(recipe,
                              std::ranges::count(edited.inputs(), renaming->to, &Port::name) > 0);
}

void takeBackRenaming(Recipe& recipe, size_t index) {
  std::optional<Renaming> back = renamingOf(recipe, recipe.edits.at(index));
  if (!back) return;
  std::swap(back->from, back->to);
  for (size_t later = index + 1; later < recipe.edits.size(); ++later) {
    Edit& edit = recipe.edits[later];
    if (stageOf(edit) != EditStage::Source) continue;
    const std::optional<Renaming> next = renamingOf(recipe, edit);
    std::visit(*back, edit);
    // From here on the name is free for something else.
    if (next && next->from == back->from && next->ofNode == back->ofNode) return;
  }
  back->changeLateEntries(recipe, back->ofTensor);
}

}  // namespace lowerdeck
