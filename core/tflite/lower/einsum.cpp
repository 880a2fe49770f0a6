#include <algorithm>
#include <ranges>

#include "core/tflite/lower/families.h"
#include "core/tflite/lower/moves.h"
#include "core/tflite/lower/reductions.h"
#include "core/tflite/ops/batch_matmul.h"

// Einsum  =>  one BATCH_MATMUL for each operand after the first, between transposes and reshapes
namespace lowerdeck::lowering {
namespace {

// A tensor with one letter for each axis.
struct Labelled {
  ValueId id = ValueId::None;
  std::string labels;
};

bool hasLabel(const std::string& labels, char label) {
  return labels.find(label) != std::string::npos;
}

// The labels that are in `others`, or those that are not.
std::string labelsWhere(std::string labels, const std::string& others, bool present) {
  std::erase_if(labels, [&](char label) { return hasLabel(others, label) != present; });
  return labels;
}

// Gives the axes of "..." digits for labels, counted from the right as broadcasting does.
std::string withoutEllipsis(std::string term, int64_t rank) {
  const size_t at = term.find("...");
  if (at == std::string::npos) return term;
  term.erase(at, 3);
  for (char digit = '0'; std::ssize(term) < rank; ++digit) term.insert(at, 1, digit);
  return term;
}

// The axes of "...", then the letters that appear once, in alphabetical order.
std::string implicitOutputOf(const std::string& inputs) {
  std::string once = inputs;
  std::erase_if(once, [&](char c) { return c < 'A' || std::ranges::count(inputs, c) > 1; });
  std::ranges::sort(once);
  return "..." + once;
}

int64_t sizeOfLabels(const Lowering& patch, const Labelled& x, const std::string& labels) {
  int64_t size = 1;
  for (const char label : labels)
    size = elementCount({size, patch.shape(x.id)[x.labels.find(label)]});
  return size;
}

ValueId inLabelOrder(Lowering& patch, const Labelled& x, const std::string& labels) {
  Permutation order;
  for (const char label : labels) order.push_back(static_cast<int64_t>(x.labels.find(label)));
  return transpose(patch, x.id, order);
}

// Axes of size 1 broadcast, so they take no part.
Labelled withoutUnitAxes(Lowering& patch, const Labelled& x) {
  Shape shape;
  std::string labels;
  for (size_t axis = 0; axis < x.labels.size(); ++axis) {
    if (patch.shape(x.id)[axis] == 1) continue;
    shape.push_back(patch.shape(x.id)[axis]);
    labels += x.labels[axis];
  }
  return {reshape(patch, x.id, shape), labels};
}

Labelled summedDownTo(Lowering& patch, const Labelled& x, const std::string& needed) {
  Ints axes;
  for (const char label : labelsWhere(x.labels, needed, false)) {
    axes.push_back(static_cast<int64_t>(x.labels.find(label)));
  }
  return {reduce(patch, Builtin::SUM, x.id, axes, /*keepDims=*/false),
          labelsWhere(x.labels, needed, true)};
}

// Multiplies, and sums over the shared labels that are not `needed` later.
Labelled contract(Lowering& patch, const Labelled& x, const Labelled& y,
                  const std::string& needed) {
  const std::string shared = labelsWhere(x.labels, y.labels, true);
  const std::string batch = labelsWhere(shared, needed, true);
  const std::string inner = labelsWhere(shared, needed, false);
  const std::string rows = labelsWhere(x.labels, shared, false);
  const std::string columns = labelsWhere(y.labels, shared, false);
  const auto matrices = [&](const Labelled& from, const std::string& first,
                            const std::string& second) {
    return reshape(patch, inLabelOrder(patch, from, batch + first + second),
                   {sizeOfLabels(patch, from, batch), sizeOfLabels(patch, from, first),
                    sizeOfLabels(patch, from, second)});
  };
  const ValueId product =
      patch.rewrite(tfl::BatchMatMul{}, {matrices(x, rows, inner), matrices(y, inner, columns)});

  const std::string labels = batch + rows + columns;
  Shape shape;
  for (const char label : labels) {
    shape.push_back(sizeOfLabels(patch, hasLabel(x.labels, label) ? x : y, {label}));
  }
  return {reshape(patch, product, shape), labels};
}

Result<std::vector<Labelled>> labelledInputs(Lowering& patch, const std::string& terms) {
  std::vector<Labelled> operands;
  for (size_t start = 0; operands.size() < patch.node().inputs.size();) {
    const size_t end = std::min(terms.find(',', start), terms.size());
    const ValueId id = patch.input(operands.size());
    const int64_t rank = patch.type(id).rank();
    const std::string labels =
        withoutEllipsis(start <= end ? terms.substr(start, end - start) : "", rank);
    if (std::ssize(labels) != rank) return fail("'{}' does not name {} axes.", labels, rank);
    for (const char label : labels) {
      if (std::ranges::count(labels, label) > 1) {
        return fail("It takes the diagonal of the axes '{}', which TFLite has no operator for.",
                    label);
      }
    }
    operands.push_back(withoutUnitAxes(patch, {id, labels}));
    start = end + 1;
  }
  return operands;
}

Outcome lowerEinsum(Lowering& patch) {
  std::string equation = patch.onnx().getString("equation", "");
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::string terms = equation.substr(0, arrow);
  const std::string output = withoutEllipsis(
      arrow == std::string::npos ? implicitOutputOf(terms) : equation.substr(arrow + 2),
      std::ssize(patch.outputShape()));
  const std::vector<Labelled> operands = TRY(labelledInputs(patch, terms));

  Labelled result = operands[0];
  for (size_t next = 1; next < operands.size(); ++next) {
    std::string needed = output;
    for (const Labelled& later : operands | std::views::drop(next + 1)) needed += later.labels;
    const Labelled x = summedDownTo(patch, result, needed + operands[next].labels);
    result = contract(patch, x, summedDownTo(patch, operands[next], needed + x.labels), needed);
  }
  result = summedDownTo(patch, result, output);
  const ValueId ordered = inLabelOrder(patch, result, labelsWhere(output, result.labels, true));
  patch.callIt("Einsum " + equation);
  return patch.become(reshape(patch, ordered, patch.outputShape()), Claim::Rounding);
}

}  // namespace

Family einsumFamily() {
  return {
      {"lower-einsum", "Lower Einsum", "Lower"},
      {{"onnx.Einsum", lowerEinsum, "BATCH_MATMUL, SUM, TRANSPOSE and RESHAPE", "No diagonals."}}};
}

}  // namespace lowerdeck::lowering
