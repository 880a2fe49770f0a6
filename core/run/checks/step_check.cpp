#include "core/run/checks/step_check.h"

#include <cmath>
#include <mutex>
#include <optional>

#include "core/run/checks/region_inputs.h"
#include "core/run/float/float_engine.h"
#include "core/tensor/movement.h"
#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

constexpr double kCheckTolerance = 1e-4;

// The nodes of a patch on one side of it, with the values that it replaces as outputs.
Graph regionOf(const Graph& graph, const Patch& patch, const std::vector<NodePtr>& nodes,
               ValueId Replacement::* side) {
  std::vector<NodeId> ids = patch.reliedOn;
  for (const NodePtr& node : nodes) ids.push_back(node->id);
  ValueIds outputs;
  for (const Replacement& replacement : patch.replacements) outputs.push_back(replacement.*side);
  return extractRegion(graph, ids, outputs);
}

Result<std::vector<Tensor>> runRegion(const Graph& region, RegionInputs& source) {
  std::vector<Tensor> inputs;
  for (const Port& port : region.inputs())
    inputs.push_back(TRY(source.get(region.value(port.value))));
  const bool onlyConstants = std::ranges::all_of(region.outputs(), [&](const Port& port) {
    return static_cast<bool>(region.constant(port.value));
  });
  if (!onlyConstants) return TRY(floatEngine(region)).run(inputs);
  std::vector<Tensor> outputs;
  for (const Port& port : region.outputs()) outputs.push_back(region.constant(port.value).load());
  return outputs;
}

bool hasNotFinite(const std::vector<Tensor>& tensors) {
  return std::ranges::any_of(tensors, [](const Tensor& tensor) {
    return isFloat(tensor.element()) && summarize(tensor.toFloats()).notFinite > 0;
  });
}

// One replaced value, before and after, in the same axis order.
struct CheckedPair {
  Tensor expected;
  TensorType expectedType;
  Tensor actual;
  TensorType actualType;
};

// Float sums in another order can land on the other side of a rounding boundary, for a rare value.
bool differsOnlyAtTies(const CheckedPair& pair) {
  if (!pair.actualType.quant || pair.actualType.quant != pair.expectedType.quant) return false;
  const Difference codes = difference(pair.expected.toFloats(), pair.actual.toFloats());
  return codes.largest <= 1 &&
         codes.noise <= kCheckTolerance * static_cast<double>(pair.actual.size());
}

// A 16-bit float cannot resolve the tolerance: there the same result may be the next number.
double toleranceFor(ElementType element) {
  if (element == ElementType::Float16) return 0x1p-10;
  return element == ElementType::BFloat16 ? 0x1p-7 : kCheckTolerance;
}

StepCheck judge(const std::vector<CheckedPair>& pairs, Claim claim, std::string_view inputs) {
  Difference total;
  for (const CheckedPair& pair : pairs) {
    if (pair.actual.shape() != pair.expected.shape()) {
      return {Verdict::Failed,
              fmt::format("The shape changes from {} to {}.", shapeText(pair.expected.shape()),
                          shapeText(pair.actual.shape()))};
    }
    if (!isNumeric(pair.expected.element()) || !isNumeric(pair.actual.element())) {
      return {Verdict::Unchecked,
              fmt::format("Values of type {} are not compared.", nameOf(pair.expected.element()))};
    }
    const Tensor expected = realValues(pair.expected, pair.expectedType);
    const Difference found =
        difference(expected.data<float>(), realValues(pair.actual, pair.actualType).data<float>());
    total.merge(found);
    if (claim == Claim::Lossy) continue;
    const double largest = summarize(expected.data<float>()).largestMagnitude();
    const bool isSame = pair.expectedType.quant || isFloat(pair.expected.element())
                            ? found.largest <= toleranceFor(pair.expected.element()) * largest ||
                                  differsOnlyAtTies(pair)
                            : pair.expected.toInts() == pair.actual.toInts() && found.largest == 0;
    if (!isSame) {
      return {Verdict::Failed,
              fmt::format(
                  "The result changes by up to {:.3g}, where its largest value is {:.3g}, on {}.",
                  found.largest, largest, inputs)};
    }
  }
  if (claim == Claim::Lossy && total.largest > 0) {
    return {Verdict::Lossy,
            fmt::format("SQNR {:.1f} dB and largest error {:.3g} on {}.", total.sqnrDb(),
                        total.largest, inputs),
            total.sqnrDb()};
  }
  const std::string detail =
      total.largest == 0
          ? fmt::format("Same result, to the last bit, on {}.", inputs)
          : fmt::format("Same result: largest difference {:.2g} on {}.", total.largest, inputs);
  return {claim == Claim::Lossy ? Verdict::Lossy : Verdict::Passed, detail, total.sqnrDb()};
}

StepCheck checkRemoval(const Graph& before, const Graph& after, const Patch& patch) {
  for (const NodePtr& node : patch.removed) {
    for (const ValueId output : node->outputs) {
      const auto stillReads = [&](NodeId id) {
        return after.findNode(id) && std::ranges::count(after.node(id).reads(), output) > 0;
      };
      if (output != ValueId::None &&
          (after.isOutput(output) || std::ranges::any_of(before.users(output), stillReads) ||
           std::ranges::any_of(patch.added, stillReads, &Node::id) ||
           std::ranges::any_of(patch.rewired, stillReads, &Node::id))) {
        return {Verdict::Failed, fmt::format("The output of '{}' is still read.", node->name)};
      }
    }
  }
  return {Verdict::Passed,
          patch.removed.empty() ? "No operator changes." : "Nothing reads what was removed."};
}

StepCheck checkPatch(const Graph& graph, const Patch& patch, const Captured& captured) {
  if (patch.claim == Claim::Edit) return {Verdict::Unchecked, "It is meant to change the model."};
  if (patch.inner)
    return checkPatch(*graph.node(patch.focus).bodies.at(patch.body).graph, *patch.inner, {});
  const Graph next = graph.apply(patch);
  if (patch.replacements.empty()) return checkRemoval(graph, next, patch);
  const Graph before = regionOf(graph, patch, patch.removed, &Replacement::before);
  const Graph after = regionOf(next, patch, patch.added, &Replacement::after);

  std::string obstacle = "On inputs that are made up, its loop might never end.";
  for (RegionInputs& inputs : RegionInputs::candidates(before, captured)) {
    const Result<std::vector<Tensor>> expected = runRegion(before, inputs);
    if (!expected || (!before.inputs().empty() && hasNotFinite(*expected))) {
      obstacle = expected ? "The result before the step is not finite." : expected.error().message;
      continue;
    }
    const Result<std::vector<Tensor>> actual = runRegion(after, inputs);
    if (!actual)
      return {Verdict::Failed, "It ran before the step, but not after. " + actual.error().message};
    std::vector<CheckedPair> pairs;
    for (size_t i = 0; i < patch.replacements.size(); ++i) {
      const Replacement& replacement = patch.replacements[i];
      pairs.push_back({transpose((*expected)[i], replacement.permutation),
                       permuted(before.type(replacement.before), replacement.permutation),
                       (*actual)[i], after.type(replacement.after)});
    }
    return judge(pairs, patch.claim,
                 before.inputs().empty() ? "its constants" : inputs.description());
  }
  return {Verdict::Unchecked, obstacle};
}

// Gives the states of a timeline to threads that ask for them nearly in order, without replaying
// each from its checkpoint.
class Playhead {
 public:
  explicit Playhead(const Timeline& timeline) : timeline_(timeline), graph_(timeline.source()) {}

  Graph graphAt(int64_t stepCount) {
    const std::scoped_lock lock(mutex_);
    if (stepCount < at_) return timeline_.graphAt(stepCount);
    for (; at_ < stepCount; ++at_) graph_.advance(timeline_.step(at_).patch);
    return graph_;
  }

 private:
  const Timeline& timeline_;
  std::mutex mutex_;
  int64_t at_ = 0;
  Graph graph_;
};

}  // namespace

std::string_view nameOf(Verdict verdict) {
  switch (verdict) {
    case Verdict::Passed:
      return "passed";
    case Verdict::Failed:
      return "failed";
    case Verdict::Lossy:
      return "lossy";
    default:
      return "unchecked";
  }
}

StepCheck checkStep(const Timeline& timeline, int64_t index, const Captured& captured) {
  return checkPatch(timeline.graphAt(index), timeline.step(index).patch, captured);
}

Result<std::vector<StepCheck>> checkSteps(const Timeline& timeline, const Captured& captured,
                                          const Task& task) {
  std::vector<StepCheck> checks;
  Playhead playhead(timeline);
  TRY(forEachInOrder(task, "Checking steps", timeline.stepCount(), [&](int64_t index) {
    StepCheck check = checkPatch(playhead.graphAt(index), timeline.step(index).patch, captured);
    return Result<Merge>([&checks, check = std::move(check)] { checks.push_back(check); });
  }));
  return checks;
}

}  // namespace lowerdeck
