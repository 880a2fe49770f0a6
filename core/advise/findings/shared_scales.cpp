// A CONCATENATION gives all its inputs one scale, and an ADD rounds its sum in steps that suit the
// wider input. Either way the narrow one is left few codes.

#include <algorithm>

#include "core/advise/findings/screening.h"
#include "core/quant/scales.h"
#include "core/tensor/quantize.h"

namespace lowerdeck::findings {
namespace {

constexpr double kUnlikeWidth = 8;
constexpr double kTooFewSteps = 4;

struct JoinedInput {
  ValueId value = ValueId::None;
  RealRange range;
  double typicalSpan = 0;  // One wide channel does not make a wide input.
};

std::optional<JoinedInput> joinedInputOf(const Screening& screening, ValueId id) {
  if (const ValueSurvey* survey = screening.find(id)) {
    const ValueSurvey& origin = screening.at(screening.originOf(id));
    return JoinedInput{id, survey->range(), origin.typicalSpan()};
  }
  const Value& value = screening.graph().value(id);
  if (!value.constant || !value.type.quant || value.constant.size() == 0) return std::nullopt;
  const std::vector<float> reals = realValues(value.constant.load(), value.type).toFloats();
  std::vector<double> magnitudes(reals.size());
  std::ranges::transform(reals, magnitudes.begin(), [](float x) { return std::abs(x); });
  const auto [least, greatest] = std::ranges::minmax(reals);
  return JoinedInput{id, {least, greatest}, medianOf(std::move(magnitudes))};
}

double wholeSpanOf(const JoinedInput& input) { return spanOf(input.range); }

// A detector's scores reach 1 somewhere, but most of them stay far below.
double usualSpanOf(const JoinedInput& input) {
  return std::max(input.typicalSpan, wholeSpanOf(input) / 4);
}

struct UnlikeInputs {
  JoinedInput wide;
  std::vector<JoinedInput> narrow;  // Narrowest first.
};

// `widthOf` gives the span that a narrow input is judged by.
UnlikeInputs unlikeInputsOf(const Screening& screening, const Node& node,
                            double (*widthOf)(const JoinedInput&)) {
  std::vector<JoinedInput> inputs;
  for (const ValueId id : node.reads()) {
    if (const auto input = joinedInputOf(screening, id)) inputs.push_back(*input);
  }
  if (inputs.empty()) return {};
  UnlikeInputs unlike{std::ranges::max(inputs, {}, &JoinedInput::typicalSpan)};
  std::ranges::copy_if(inputs, std::back_inserter(unlike.narrow), [&](const JoinedInput& input) {
    const double span = widthOf(input);
    return screening.find(input.value) && span > 0 &&
           span * kUnlikeWidth <= unlike.wide.typicalSpan;
  });
  std::ranges::stable_sort(unlike.narrow, {}, wholeSpanOf);
  return unlike;
}

// Where an input lies in a join along the last axis; empty for any other node.
Ints joinedChannelsOf(const Graph& graph, const Node& node, ValueId input) {
  const Shape& joined = graph.shape(node.output());
  if (!node.is(OpKind::Concat) || graph.shape(input).back() == joined.back()) {
    return {};
  }
  int64_t first = 0;
  for (size_t i = 0; node.input(i) != input; ++i) first += graph.shape(node.input(i)).back();
  Ints channels(graph.shape(input).back());
  for (int64_t& channel : channels) channel = first++;
  return channels;
}

Suspect sharedScaleSuspect(const Screening& screening, const Node& node,
                           const UnlikeInputs& unlike) {
  const bool joins = node.is(OpKind::Concat);
  const ValueSurvey& output = screening.at(node.output());
  const JoinedInput& narrowest = unlike.narrow.front();
  Suspect suspect = screening.suspectAt(Cause::SharedScale, node.output());
  suspect.finding.channels = joinedChannelsOf(screening.graph(), node, narrowest.value);
  suspect.finding.text = fmt::format(
      "'{}' {} {}, which spans {}, {} {}, which spans only {}. Its median {} is left {}.",
      node.name, joins ? "joins" : "adds", screening.placeText(unlike.wide.value),
      rangeText(unlike.wide.range), joins ? "with" : "to", screening.placeText(narrowest.value),
      rangeText(narrowest.range), suspect.finding.axis, codesText(output, narrowest.typicalSpan));
  suspect.finding.isMask = !joins && holdsMask(output.reached);
  if (suspect.finding.isMask)
    suspect.finding.text = maskText(screening, node.output(), narrowest.typicalSpan);
  screening.include(suspect, node.output());
  for (const JoinedInput& input : unlike.narrow) {
    if (joins) screening.include(suspect, screening.originOf(input.value));
  }
  // Rounding costs a twelfth of a squared step, as much as the variance of values that span one.
  const double steps = spanOf(narrowest.range) / output.step;
  suspect.severity = std::max(suspect.severity, std::min(1 / (steps * steps), 1.0));
  suspect.noteworthy = joins && narrowest.typicalSpan < kTooFewSteps * output.step;
  return suspect;
}

}  // namespace

bool joinsUnlikeRanges(const Screening& screening, const Node& node) {
  return node.is(OpKind::Concat) && !unlikeInputsOf(screening, node, wholeSpanOf).narrow.empty();
}

void screenSharedScales(Screening& screening) {
  for (const ValueId value : screening.origins()) {
    const Node* node = screening.graph().producer(value);
    const OpKind kind = node ? node->kind() : OpKind::None;
    if (kind != OpKind::Concat && kind != OpKind::Add && kind != OpKind::Sub) {
      continue;
    }
    const UnlikeInputs unlike =
        unlikeInputsOf(screening, *node, kind == OpKind::Concat ? usualSpanOf : wholeSpanOf);
    if (!unlike.narrow.empty()) screening.add(sharedScaleSuspect(screening, *node, unlike));
  }
}

}  // namespace lowerdeck::findings
