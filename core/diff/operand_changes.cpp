#include "core/diff/operand_changes.h"

#include <algorithm>
#include <array>

#include "core/diff/stored_operand.h"
#include "core/diff/value_changes.h"

namespace lowerdeck {
namespace {

bool commutes(std::string_view op) {
  constexpr std::array<std::string_view, 8> kCommutative{"Add", "Mul", "Max",     "Min",
                                                         "ADD", "MUL", "MAXIMUM", "MINIMUM"};
  return std::ranges::count(kCommutative, op) > 0;
}

bool isAllZeros(const Value& constant) {
  const Tensor tensor = constant.constant.load();
  return std::ranges::all_of(tensor.bytes(), [](std::byte byte) { return byte == std::byte{}; });
}

class OperandComparer {
 public:
  OperandComparer(const Outline& first, const Outline& second, const Matching& matching, int index)
      : first_(first),
        second_(second),
        matching_(matching),
        a_(first.vertices[index]),
        b_(second.vertices[matching.inSecond[index]]) {}

  std::vector<Change> compare() && {
    ValueIds mine = a_.operands;
    ValueIds theirs = b_.operands;
    if (commutes(a_.op) && mine.size() == 2 && theirs.size() == 2 && !lineUp(mine[0], theirs[0]) &&
        (lineUp(mine[0], theirs[1]) || lineUp(mine[1], theirs[0]))) {
      std::swap(theirs[0], theirs[1]);
    }
    const size_t count = std::max(mine.size(), theirs.size());
    mine.resize(count, ValueId::None);
    theirs.resize(count, ValueId::None);
    for (size_t slot = 0; slot < count; ++slot) compareOperand(slot, mine[slot], theirs[slot]);
    compareResults();
    return std::move(changes_);
  }

 private:
  // The vertex that gives the value, if that has a partner.
  static std::optional<int> pairedSource(const Outline& outline, const std::vector<int>& partners,
                                         ValueId value) {
    const auto found = outline.vertexOf.find(value);
    if (found == outline.vertexOf.end() || partners[found->second] == Matching::kUnmatched) {
      return std::nullopt;
    }
    return found->second;
  }

  bool lineUp(ValueId mine, ValueId theirs) const {
    if (storedOperand(first_.graph, mine)) return storedOperand(second_.graph, theirs).has_value();
    const std::optional<int> source = pairedSource(first_, matching_.inSecond, mine);
    if (!source) return false;
    const ValueIds& results = first_.vertices[*source].results;
    const ValueIds& partners = second_.vertices[matching_.inSecond[*source]].results;
    const size_t position = std::ranges::find(results, mine) - results.begin();
    return position < partners.size() && partners[position] == theirs;
  }

  std::string roleOf(size_t slot) const {
    const OpDescription& description = a_.description;
    if (!a_.node) return "tensor";
    if (description.filterAxis && slot == 1) return "weights";
    const bool isNamed = slot < description.inputNames.size();
    if (description.filterAxis && slot == 2 && a_.op != "TRANSPOSE_CONV") return "bias";
    return isNamed ? description.inputNames[slot] : fmt::format("input {}", slot);
  }

  static std::string operandText(const Graph& graph, ValueId id) {
    if (const std::optional<Value> stored = storedOperand(graph, id)) {
      return constantSummaryOf(*stored);
    }
    return id == ValueId::None ? "" : "'" + graph.value(id).name + "'";
  }

  void compareOperand(size_t slot, ValueId mine, ValueId theirs) {
    const std::string role = roleOf(slot);
    const std::optional<Value> myConstant = storedOperand(first_.graph, mine);
    const std::optional<Value> theirConstant = storedOperand(second_.graph, theirs);
    if (myConstant && theirConstant) return add(constantChange(role, *myConstant, *theirConstant));
    const bool omitted = mine == ValueId::None || theirs == ValueId::None;
    const std::optional<Value>& constant = myConstant ? myConstant : theirConstant;
    if (omitted && (mine == theirs || (role == "bias" && constant && isAllZeros(*constant))))
      return;
    if (!omitted && !constant) {
      const TensorType& myType = first_.graph.type(mine);
      const TensorType& theirType = second_.graph.type(theirs);
      inheritsShape_ |= myType.shape != theirType.shape || myType.ranked != theirType.ranked;
      inheritsElement_ |= myType.element != theirType.element;
      // To read a node that the other file lacks is no further difference.
      if (lineUp(mine, theirs) || !pairedSource(first_, matching_.inSecond, mine) ||
          !pairedSource(second_, matching_.inFirst, theirs)) {
        return;
      }
    }
    Change change{constant ? Change::Kind::Constant : Change::Kind::Wiring, role,
                  operandText(first_.graph, mine), operandText(second_.graph, theirs)};
    if (change.first == change.second) change.detail = "another tensor of the same name";
    add(std::move(change));
  }

  void compareResults() {
    if (a_.results.size() != b_.results.size()) {
      add(Change{Change::Kind::Type, "outputs", std::to_string(a_.results.size()),
                 std::to_string(b_.results.size())});
    }
    const bool isPort = !a_.node;
    for (size_t i = 0; i < std::min(a_.results.size(), b_.results.size()); ++i) {
      const Value* mine = first_.graph.findValue(a_.results[i]);
      const Value* theirs = second_.graph.findValue(b_.results[i]);
      // Inference may know a node's type in one file only.
      if (!mine || !theirs || (!isPort && !(mine->type.ranked && theirs->type.ranked))) continue;
      const std::string name = isPort ? "" : i == 0 ? "output " : fmt::format("output {} ", i);
      const bool shapesKnown =
          isPort || (isStatic(mine->type.shape) && isStatic(theirs->type.shape));
      if (mine->type.shape != theirs->type.shape && shapesKnown && (isPort || !inheritsShape_)) {
        add(Change{Change::Kind::Type, name + "shape", shapeText(mine->type.shape),
                   shapeText(theirs->type.shape)});
      }
      if (isPort || !inheritsElement_ || mine->type.quant || theirs->type.quant) {
        add(storageChange(name + "type", mine->type, theirs->type));
      }
    }
  }

  void add(std::optional<Change> change) {
    if (change) changes_.push_back(std::move(*change));
  }

  const Outline& first_;
  const Outline& second_;
  const Matching& matching_;
  const OutlineVertex& a_;
  const OutlineVertex& b_;
  bool inheritsShape_ = false;
  bool inheritsElement_ = false;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> operandChanges(const Outline& first, const Outline& second,
                                   const Matching& matching, int index) {
  return OperandComparer(first, second, matching, index).compare();
}

}  // namespace lowerdeck
