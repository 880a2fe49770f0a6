#include "core/quant/fitting/weight_fit.h"

#include <algorithm>

#include "core/quant/fitting/least_squares.h"
#include "core/quant/packed_weights.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

using fitting::Matrix;
using fitting::Vector;

constexpr int kSweeps = 2;
constexpr int64_t kRowsForFigures = 256;
// Threads share a product in pieces. Whole panels of Eigen's keep the bits of the whole.
constexpr int64_t kRowsOfAPiece = 512;

// The outputs of one group, and the rows that they read.
struct GroupView {
  const FitProblem& problem;
  int64_t group = 0;

  int64_t size() const { return problem.channels.outputs / problem.channels.groups; }
  int64_t first() const { return group * size(); }

  // columns × rows
  Eigen::Map<const Matrix> rowsOf(const std::vector<float>& numbers) const {
    const int64_t columns = problem.channels.columns();
    return {&numbers[group * problem.rows.count * columns], columns, problem.rows.count};
  }

  // outputs × columns
  Matrix weightsOf(const std::vector<float>& stored) const {
    return Matrix::NullaryExpr(size(), problem.channels.columns(), [&](int64_t o, int64_t column) {
      return stored[problem.channels.indexOf(first() + o, column)];
    });
  }

  // The blocks of an output cut its input channels.
  int64_t pairOf(const QuantParams& quant, int64_t o, int64_t column) const {
    const FilterChannels& channels = problem.channels;
    const int64_t blocks = std::ssize(quant.scales) / channels.outputs;
    return blocks == 0 ? 0
                       : (first() + o) * blocks + column % channels.depth * blocks / channels.depth;
  }

  Matrix perWeight(const QuantParams& quant, const std::vector<float>& perPair) const {
    return Matrix::NullaryExpr(size(), problem.channels.columns(), [&](int64_t o, int64_t column) {
      return perPair[pairOf(quant, o, column)];
    });
  }

  Matrix realWeightsOf(const CodedLayer& layer) const {
    const QuantParams& quant = layer.quant;
    Matrix weights = weightsOf(layer.codes);
    for (int64_t o = 0; o < size(); ++o)
      weights.row(o).array() -= static_cast<float>(quant.zeroPoints[pairOf(quant, o, 0)]);
    weights.array() *= perWeight(quant, quant.scales).array();
    if (!quant.offsets.empty()) weights += perWeight(quant, quant.offsets);
    return weights;
  }

  fitting::Grid gridOf(const QuantParams& quant) const {
    IntegerRange codes = quant.codesIn(problem.format.element);
    if (problem.format.symmetry == WeightSymmetry::Symmetric && !problem.pack)
      codes.min = -codes.max;
    fitting::Grid grid{Vector(size()), Vector(size()), Vector(size())};
    for (int64_t o = 0; o < size(); ++o) {
      const int64_t pair = pairOf(quant, o, 0);
      grid.steps[o] = quant.scales[pair];
      grid.lowest[o] = static_cast<float>(codes.min - quant.zeroPoints[pair]);
      grid.highest[o] = static_cast<float>(codes.max - quant.zeroPoints[pair]);
    }
    if (std::ssize(quant.scales) > problem.channels.outputs) {
      for (int64_t o = 0; o < size(); ++o) {
        const auto own = quant.scales.begin() + pairOf(quant, o, 0);
        grid.steps[o] =
            *std::max_element(own, own + std::ssize(quant.scales) / problem.channels.outputs);
      }
      grid.factors = perWeight(quant, quant.scales).array().colwise() / grid.steps.array();
    }
    return grid;
  }
};

Result<void> forEachGroup(const FitProblem& problem, const Task& task,
                          const std::function<void(const GroupView&)>& work) {
  return forEachIndex(task, problem.channels.groups, [&](int64_t group) {
    work({problem, group});
    return Result<void>();
  });
}

// Shares of a channel's extremes that its codes may span. Few weights can be lucky with one of
// many.
std::vector<float> spansToTry(const FitProblem& problem) {
  constexpr int64_t kFewColumns = 32;
  const bool few = problem.channels.columns() <= kFewColumns;
  const bool coarse = problem.format.element == ElementType::Int4;
  const int count = coarse ? (few ? 24 : 8) : (few ? 8 : 2);
  // Packed weights start from the span of least squared error.
  const float widest = few || problem.pack ? 1.15F : 1;
  const float narrowest = coarse ? (problem.pack ? 0.8F : 0.5F) : 0.9F;
  std::vector<float> spans;
  spans.reserve(count);
  for (int i = 0; i < count; ++i) {
    spans.push_back(
        std::lerp(widest, narrowest, static_cast<float>(i) / static_cast<float>(count - 1)));
  }
  return spans;
}

class WeightFitter {
 public:
  WeightFitter(const FitProblem& problem, const Task& task)
      : problem_(problem), task_(task), groups_(problem.channels.groups) {}

  Result<CodedLayer> run() {
    ranges_.resize(problem_.channels.outputs);
    TRY(forEachIndex(task_, problem_.channels.groups,
                     [&](int64_t group) { return regressGroup({problem_, group}); }));
    if (problem_.pack) packed_ = problem_.pack(regressedWeights());
    CodedLayer coded{std::vector<float>(problem_.weights.size()), quantFor(TRY(searchSpans()))};
    TRY(forEachGroup(problem_, task_, [&](const GroupView& view) {
      const Matrix codes = round(view, coded.quant, kSweeps).codes;
      for (int64_t o = 0; o < view.size(); ++o) {
        for (int64_t column = 0; column < codes.cols(); ++column) {
          coded.codes[problem_.channels.indexOf(view.first() + o, column)] =
              codes(o, column) +
              static_cast<float>(coded.quant.zeroPoints[view.pairOf(coded.quant, o, column)]);
        }
      }
    }));
    return coded;
  }

 private:
  struct Regressed {
    Matrix weights;
    std::vector<fitting::ColumnBlock> blocks;
  };

  Result<void> regressGroup(const GroupView& view) {
    Regressed& group = groups_[view.group];
    group.weights = view.weightsOf(problem_.weights);
    const auto actual = view.rowsOf(problem_.rows.actual);
    const auto exact = view.rowsOf(problem_.rows.exact);
    const Task task = groups_.size() == 1 ? task_ : Task{.threads = 1};
    Matrix errors(view.size(), actual.cols());
    const int64_t pieces = std::max<int64_t>(actual.cols() / kRowsOfAPiece, 1);
    TRY(forEachIndex(task, pieces, [&](int64_t piece) {
      const int64_t first = piece * kRowsOfAPiece;
      const int64_t count = piece + 1 < pieces ? kRowsOfAPiece : actual.cols() - first;
      const Matrix inputErrors = exact.middleCols(first, count) - actual.middleCols(first, count);
      errors.middleCols(first, count).noalias() = group.weights * inputErrors;
      return Result<void>();
    }));
    group.blocks = TRY(
        fitting::regress(actual, std::move(errors), problem_.rows.firstHalf, group.weights, task));
    for (int64_t o = 0; o < view.size(); ++o) {
      ranges_[view.first() + o] = {group.weights.row(o).minCoeff(),
                                   group.weights.row(o).maxCoeff()};
    }
    return {};
  }

  std::vector<float> regressedWeights() const {
    const FilterChannels& channels = problem_.channels;
    std::vector<float> stored(problem_.weights.size());
    for (int64_t o = 0; o < channels.outputs; ++o) {
      const Matrix& weights = groups_[channels.groupOf(o)].weights;
      for (int64_t column = 0; column < channels.columns(); ++column)
        stored[channels.indexOf(o, column)] = weights(o % weights.rows(), column);
    }
    return stored;
  }

  QuantParams quantFor(const std::vector<float>& spans) const {
    if (packed_) {
      QuantParams quant = *packed_;
      for (size_t i = 0; i < quant.scales.size(); ++i)
        quant.scales[i] *= spans[i * spans.size() / quant.scales.size()];
      return problem_.hasShortScales ? withShortScales(quant) : quant;
    }
    std::vector<RealRange> ranges = ranges_;
    for (size_t o = 0; o < ranges.size(); ++o) {
      ranges[o] = {ranges[o].min * spans[o], ranges[o].max * spans[o]};
    }
    return filterScalesOf(ranges, problem_.bias, problem_.format, problem_.scales).weights;
  }

  fitting::Rounded round(const GroupView& view, const QuantParams& quant, int sweeps) const {
    const Regressed& group = groups_[view.group];
    return fitting::roundInOrder(quant.offsets.empty()
                                     ? group.weights
                                     : Matrix(group.weights - view.perWeight(quant, quant.offsets)),
                                 group.blocks, view.gridOf(quant), sweeps);
  }

  // For each output, the span that rounds with the least error.
  Result<std::vector<float>> searchSpans() const {
    const int64_t outputs = problem_.channels.outputs;
    const std::vector<float> spans = spansToTry(problem_);
    std::vector<float> best(outputs, 1);
    Vector least = Vector::Constant(outputs, std::numeric_limits<float>::infinity());
    TRY(forEachInOrder(task_, "", std::ssize(spans), [&](int64_t index) {
      const QuantParams quant = quantFor(std::vector<float>(outputs, spans[index]));
      Vector errors(outputs);
      for (int64_t group = 0; group < problem_.channels.groups; ++group) {
        const GroupView view{problem_, group};
        errors.segment(view.first(), view.size()) = round(view, quant, 0).errors;
      }
      if (quant.scales.size() == 1) errors.setConstant(errors.sum());
      return Result<Merge>([&, index, errors] {
        for (int64_t o = 0; o < outputs; ++o) {
          if (errors[o] < least[o])
            std::tie(least[o], best[o]) = std::pair(errors[o], spans[index]);
        }
      });
    }));
    return best;
  }

  const FitProblem& problem_;
  const Task& task_;
  std::vector<Regressed> groups_;
  std::vector<RealRange> ranges_;  // Of each output's regressed weights.
  std::optional<QuantParams> packed_;
};

Vector meanOf(const Eigen::Map<const Matrix>& rows) {
  Eigen::VectorXd total = Eigen::VectorXd::Zero(rows.rows());
  for (int64_t row = 0; row < rows.cols(); ++row) total += rows.col(row).cast<double>();
  return (total / static_cast<double>(rows.cols())).cast<float>();
}

// Gives the codes the bias that leaves no mean error.
Result<FittedLayer> completed(const FitProblem& problem, const CodedLayer& coded,
                              const Task& task) {
  std::vector<float> biases(problem.channels.outputs);
  std::vector<std::array<Difference, 2>> differences(problem.channels.groups);
  TRY(forEachGroup(problem, task, [&](const GroupView& view) {
    const auto partOf = [&](const std::vector<float>& bias) {
      return Eigen::Map<const Vector>(&bias[view.first()], view.size());
    };
    const auto exactRows = view.rowsOf(problem.rows.exact);
    const auto actualRows = view.rowsOf(problem.rows.actual);
    const Matrix weights = view.weightsOf(problem.weights);
    const Matrix fitted = view.realWeightsOf(coded);
    const Vector bias =
        partOf(problem.bias) + weights * meanOf(exactRows) - fitted * meanOf(actualRows);
    std::ranges::copy(bias, biases.begin() + view.first());
    // The figures are only shown, so a few rows will do.
    const int64_t step = (problem.rows.count + kRowsForFigures - 1) / kRowsForFigures;
    const auto few = Eigen::seq(0, problem.rows.count - 1, step);
    const Matrix actual = actualRows(Eigen::all, few);
    const Matrix exact =
        (weights * Matrix(exactRows(Eigen::all, few))).colwise() + partOf(problem.bias);
    const Matrix before =
        (view.realWeightsOf(problem.coded) * actual).colwise() + partOf(problem.coded.bias);
    const Matrix after = (fitted * actual).colwise() + bias;
    const auto all = [](const Matrix& matrix) { return std::span(matrix.data(), matrix.size()); };
    differences[view.group] = {difference(all(exact), all(before)),
                               difference(all(exact), all(after))};
  }));
  Difference before;
  Difference after;
  for (const auto& pair : differences) {
    before.merge(pair[0]);
    after.merge(pair[1]);
  }
  return FittedLayer{{}, coded.quant, biases, before.sqnrDb(), after.sqnrDb()};
}

}  // namespace

Result<FittedLayer> fitBias(const FitProblem& problem, const Task& task) {
  return completed(problem, problem.coded, task);
}

Result<FittedLayer> fitWeights(const FitProblem& problem, const Task& task) {
  const CodedLayer coded = TRY(WeightFitter(problem, task).run());
  FittedLayer fit = TRY(completed(problem, coded, task));
  const Tensor codes = cast(Tensor::list(coded.codes), problem.format.element);
  fit.codes.assign(codes.data<int8_t>().begin(), codes.data<int8_t>().end());
  return fit;
}

}  // namespace lowerdeck
