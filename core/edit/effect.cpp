#include "core/edit/effect.h"

#include <algorithm>
#include <random>

#include "core/backends/backends.h"
#include "core/base/text.h"
#include "core/edit/pixels.h"
#include "core/edit/retype.h"
#include "core/run/float/float_engine.h"
#include "core/samples/input_slot.h"
#include "core/tensor/quantize.h"
#include "core/tensor/statistics.h"

namespace lowerdeck {
namespace {

constexpr int64_t kEffectSamples = 4;
constexpr int64_t kSeededFreeSize = 64;
constexpr double kSameWithin = 1e-4;  // Of the largest value, as in a step check.

// Quantized tensors go in and come out as the numbers that they stand for.
Result<Captured> runForValues(const Graph& graph, const Captured& given, const ValueIds& wanted,
                              Rounding rounding) {
  std::vector<Tensor> inputs;
  for (const Port& port : graph.inputs()) {
    inputs.push_back(TRY(InputSlot(graph, port).withPortType(given.at(port.value))));
  }
  const Engine engine =
      TRY(isLowered(graph) ? deviceEngine(graph, wanted, {rounding}) : floatEngine(graph, wanted));
  Captured values = TRY(engine.capture(inputs));
  for (auto& [id, tensor] : values) {
    if (graph.type(id).quant) tensor = realValues(tensor, graph.type(id));
  }
  for (const Port& port : graph.inputs()) values[port.value] = given.at(port.value);
  return values;
}

// Spread over the range of its codes if it has some, and otherwise from -1 to 1. Integers are 0.
Tensor seededInput(const TensorType& type, uint32_t seed) {
  if (!isFloat(type.realElement())) return {type.element, type.shape};
  std::mt19937 random(seed);
  std::vector<float> values(elementCount(type.shape));
  const IntegerRange codes = type.quant ? rangeOf(type.element) : IntegerRange{-127, 127};
  const QuantParams quant = type.quant.value_or(QuantParams{{1.0F / 127}, {0}});
  for (float& value : values) {
    const auto code = codes.min + static_cast<int64_t>(random() % (codes.max - codes.min + 1));
    value = quant.scale() * static_cast<float>(code - quant.zeroPoint());
  }
  return Tensor::of(type.shape, values);
}

// Of outputs.
std::vector<std::string> namesOnlyIn(const Graph& graph, const Graph& other) {
  std::vector<std::string> names;
  for (const Port& port : graph.outputs()) {
    if (std::ranges::count(other.outputs(), port.name, &Port::name) == 0)
      names.push_back(port.name);
  }
  return names;
}

class EffectMeter {
 public:
  EffectMeter(const Graph& before, const Graph& after, const Edit& edit, const EffectInputs& inputs)
      : before_(before), after_(after), edit_(edit), inputs_(inputs) {}

  StepCheck measure() {
    const Graph sized = withFixedInputs();
    const Result<SampleSet> samples = inputs_.samples.path.empty()
                                          ? Result<SampleSet>(fail("There are none."))
                                          : SampleSet::open(inputs_.samples, sized);
    const int64_t count = samples ? std::min(samples->size(), kEffectSamples) : 1;
    for (int64_t index = 0; index < count; ++index) {
      const Result<Captured> old = runBefore(sized, samples ? &*samples : nullptr, index);
      if (!old) {
        return {Verdict::Unchecked,
                "The model before the edit cannot be run. " + old.error().message};
      }
      if (const Result<void> compared = compareAfter(*old); !compared) {
        return {Verdict::Failed, "The model would no longer run. " + compared.error().message};
      }
    }
    return verdict(samples ? countText(count, "sample") : "seeded inputs");
  }

 private:
  // Where the edit fixed a size that was free, both models are run at that size.
  TensorType runnableType(const Graph& graph, const Port& port) const {
    TensorType type = graph.type(port.value);
    const auto fill = [&](const Shape& more) {
      for (size_t axis = 0; more.size() == type.shape.size() && axis < more.size(); ++axis) {
        if (type.shape[axis] == kFreeDim) type.shape[axis] = more[axis];
      }
    };
    if (after_.isInput(port.value)) fill(after_.shape(port.value));
    if (inputs_.shapes.contains(port.name)) fill(inputs_.shapes.at(port.name));
    Shape guess(type.shape.size(), kSeededFreeSize);
    if (!guess.empty()) guess[0] = 1;
    fill(guess);
    return type;
  }

  Graph withFixedInputs() const {
    std::vector<Value> fixed;
    for (const Port& port : before_.inputs()) {
      Value& value = fixed.emplace_back(before_.value(port.value));
      value.type = runnableType(before_, port);
    }
    return withValues(before_, fixed);
  }

  // ValueId::None if the output has nothing to be compared with.
  ValueId counterpartOf(const Port& output) const {
    const auto named = std::ranges::find(before_.outputs(), output.name, &Port::name);
    if (named != before_.outputs().end()) return named->value;
    // It may stand where another stood, as the logits do once a final softmax is deleted.
    const std::vector<std::string> gone = namesOnlyIn(before_, after_);
    const std::vector<std::string> added = namesOnlyIn(after_, before_);
    if (gone.size() == added.size()) {
      const std::string& old = gone[std::ranges::find(added, output.name) - added.begin()];
      return std::ranges::find(before_.outputs(), old, &Port::name)->value;
    }
    return before_.findValue(output.value) ? output.value : ValueId::None;
  }

  Result<Captured> runBefore(const Graph& sized, const SampleSet* samples, int64_t index) const {
    const std::vector<Tensor> loaded = samples ? TRY(samples->load(index)) : std::vector<Tensor>();
    Captured given;
    for (const Port& port : sized.inputs()) {
      const TensorType& type = sized.type(port.value);
      if (!isNumeric(type.element)) return fail("'{}' is {}.", port.name, nameOf(type.element));
      const size_t place = given.size();
      Tensor tensor = samples ? loaded[place] : seededInput(type, place);
      if (samples && type.quant) tensor = realValues(tensor, type);
      if (inputs_.values.contains(port.name) && tensor.size() == 1) {
        tensor = Tensor::of<double>(tensor.shape(), {inputs_.values.at(port.name)});
      }
      given[port.value] = tensor;
    }
    ValueIds wanted;
    for (const Port& port : after_.inputs()) wanted.push_back(port.value);
    for (const Port& port : after_.outputs()) wanted.push_back(counterpartOf(port));
    std::erase_if(wanted, [&](ValueId id) { return !before_.producer(id); });
    return runForValues(sized, given, wanted, inputs_.rounding);
  }

  Result<Tensor> inputAfter(const Port& port, const Tensor& old) {
    const auto* bake = std::get_if<edit::BakePreprocessing>(&edit_);
    if (bake && bake->input == port.name) {
      const ModelFormat format = before_.info().format;
      return pixelsFor(old, *bake, TRY(channelAxisFor(*bake, before_.type(port.value), format)));
    }
    if (after_.type(port.value).admits(old.shape())) return old;
    resized_ = true;
    return seededInput(runnableType(after_, port), 0);
  }

  Result<void> compareAfter(const Captured& old) {
    Captured given;
    for (const Port& port : after_.inputs()) {
      given[port.value] = TRY(inputAfter(port, old.at(port.value)));
    }
    ValueIds wanted;
    for (const Port& port : after_.outputs()) wanted.push_back(port.value);
    const Captured now = TRY(runForValues(after_, given, wanted, inputs_.rounding));
    for (const Port& port : after_.outputs()) {
      const auto was = old.find(counterpartOf(port));
      const auto is = now.find(port.value);
      if (was == old.end() || is == now.end() || !isNumeric(is->second.element())) continue;
      if (was->second.shape() != is->second.shape()) {
        reshaped_[port.name] =
            fmt::format("'{}' went from {} to {}", port.name, shapeText(was->second.shape()),
                        shapeText(is->second.shape()));
        continue;
      }
      const std::vector<float> reference = was->second.toFloats();
      moved_[port.name].merge(difference(reference, is->second.toFloats()));
      largest_[port.name] = std::max(largest_[port.name], summarize(reference).largestMagnitude());
    }
    return {};
  }

  StepCheck verdict(const std::string& inputs) const {
    std::string shapes;
    for (const auto& [name, text] : reshaped_) shapes += " " + text + ".";
    const std::vector<std::string> gone = namesOnlyIn(before_, after_);
    if (!gone.empty()) {
      const std::vector<std::string> added = namesOnlyIn(after_, before_);
      shapes += fmt::format(" The model no longer gives '{}'{}.", listText(gone, "', '"),
                            added.empty() ? "" : ", but '" + listText(added, "', '") + "'");
    }
    if (resized_ || moved_.empty()) {
      return {Verdict::Unchecked, "It runs, but the outputs cannot be compared with the old ones." +
                                      (shapes.empty() ? " The input has another size." : shapes)};
    }
    const auto& [name, worst] = *std::ranges::min_element(
        moved_, {}, [](const auto& output) { return output.second.sqnrDb(); });
    const bool isSame = std::ranges::all_of(moved_, [&](const auto& output) {
      return output.second.largest <= kSameWithin * largest_.at(output.first);
    });
    if (isSame) {
      return {shapes.empty() ? Verdict::Passed : Verdict::Lossy,
              fmt::format("The {}outputs did not move{} on {}.{}", shapes.empty() ? "" : "other ",
                          worst.largest == 0 ? "" : fmt::format(" beyond {:.2g}", worst.largest),
                          inputs, shapes),
              worst.sqnrDb()};
    }
    return {Verdict::Lossy,
            fmt::format("'{}' moved by up to {:.3g}, where its largest value was {:.3g} (SQNR "
                        "{:.1f} dB), on {}.{}",
                        name, worst.largest, largest_.at(name), worst.sqnrDb(), inputs, shapes),
            worst.sqnrDb()};
  }

  const Graph& before_;
  const Graph& after_;
  const Edit& edit_;
  const EffectInputs& inputs_;
  bool resized_ = false;
  // By output name.
  std::map<std::string, Difference> moved_;
  std::map<std::string, float> largest_;
  std::map<std::string, std::string> reshaped_;
};

}  // namespace

StepCheck measureEffect(const Graph& before, const Graph& after, const Edit& edit,
                        const EffectInputs& inputs) {
  if (changesOnlyLabels(edit) || holds_alternative<edit::RenameTensor>(edit)) {
    return {Verdict::Passed, "No number changes.", Difference::kMaxSqnrDb};
  }
  return EffectMeter(before, after, edit, inputs).measure();
}

}  // namespace lowerdeck
