#include "core/project/conversion.h"

#include <algorithm>
#include <set>

#include "core/base/option_text.h"
#include "core/base/text.h"
#include "core/project/cached.h"
#include "core/project/cached_quantization.h"
#include "core/project/editing/checked_edit.h"
#include "core/project/editing/replay.h"
#include "core/project/layer_checks.h"
#include "core/project/quantization_stage.h"
#include "core/project/repair/repair.h"
#include "core/rules/passes.h"
#include "core/rules/quantize/overrides.h"
#include "core/rules/quantize/quantize.h"
#include "core/run/float/float_engine.h"
#include "core/samples/sample_set.h"
#include "core/samples/state_pairs.h"

namespace lowerdeck {
namespace {

bool cameLowered(const Timeline& timeline) {
  return timeline.source().info().format != ModelFormat::Onnx &&
         !timeline.findPass(kImportPass.info.name);
}

// Whether the edited source is the target's own graph, and needs none of the float passes.
bool isLoweredFor(const Recipe& recipe, const Timeline& edits) {
  const Graph& source = edits.result();
  if (source.info().format != recipe.deviceFormat()) return false;
  const auto hasBodies = [](const Node* node) { return !node->bodies.empty(); };
  const bool isAsRead = edits.stepCount() == 0 && source.info().dataFiles.empty();
  return recipe.passes.target->backend().filesAreLowered() ||
         (recipe.quantize == Precision::Float && !recipe.passes.changesInputs() &&
          (isAsRead || std::ranges::none_of(source.nodes(), hasBodies)));
}

// What a .tflite came with is written back as it was or as the user edited it, unless the user asks
// whether Micro runs it.
bool isHandedOn(const Timeline& timeline, NodeId node, Target target) {
  const auto isEdit = [&](int64_t step) {
    const std::string_view pass = timeline.passOf(step).info.name;
    return pass == kEditPass.name || pass == kScalesPass.name;
  };
  return cameLowered(timeline) && !target->microcontroller && timeline.source().findNode(node) &&
         std::ranges::all_of(timeline.stepsTouching(node), isEdit);
}

// A .tflite that was made for MediaTek's runtime opens and runs whatever the target, but only that
// target may write it.
bool needsVendorsRuntime(const Graph& graph, const Node& node) {
  if (!node.traits().vendor.empty()) return true;
  if (!graph.describe(node).filterAxis) return false;
  const TensorType& weights = graph.type(node.input(1));
  return areAsymmetric(weights) && weights.quant->perChannel();
}

void collectBlockers(Conversion& conversion) {
  const Timeline& timeline = conversion.timeline;
  const Target target = conversion.recipe.passes.target;
  std::vector<Blocker>& blockers = conversion.blockers;
  blockers.clear();
  conversion.writeBlockers.clear();
  std::set<NodeId> invalid;
  for (const PassRecord& pass : timeline.passes()) {
    for (const Declined& declined : pass.declined) {
      if (!declined.invalid || !invalid.insert(declined.node).second) continue;
      blockers.push_back({declined.node, declined.nodeName, declined.reason, true});
    }
  }
  if (!timeline.findPass(kLowerPass.name)) return;
  if (cameLowered(timeline) && !target->backend().filesAreLowered()) return;
  for (const Blocker& blocker : target->backend().findBlockers(timeline, target)) {
    if (invalid.contains(blocker.node)) continue;
    const Node* node = timeline.result().findNode(blocker.node);
    if (!isHandedOn(timeline, blocker.node, target)) {
      blockers.push_back(blocker);
    } else if (!target->asymmetricWeights && node &&
               needsVendorsRuntime(timeline.result(), *node)) {
      conversion.writeBlockers.push_back(blocker);
    }
  }
}

bool hasQuantizedValues(const Graph& graph) {
  return std::ranges::any_of(graph.values(),
                             [](const Value* value) { return value->type.quant.has_value(); });
}

std::vector<std::string> freeBatchNotes(const Conversion& conversion) {
  const Graph& source = conversion.timeline.edited();
  const auto isGiven = [&](const std::string& name) {
    return conversion.recipe.passes.dims.contains(name);
  };
  std::vector<std::string> notes;
  for (const Port& port : conversion.floatGraph.inputs()) {
    const auto original = std::ranges::find(source.inputs(), port.name, &Port::name);
    if (original == source.inputs().end()) continue;
    const Shape& before = source.shape(original->value);
    const Shape& after = conversion.floatGraph.shape(port.value);
    if (!before.empty() && before[0] == kFreeDim && !after.empty() && after[0] == 1 &&
        !conversion.recipe.passes.inputShapes.contains(port.name) &&
        !isGiven(source.type(original->value).dimName(0)) && !isGiven(port.name + ":0")) {
      notes.push_back(fmt::format(
          "Input '{}' has a free batch size, which {}.", port.name,
          keepsFreeBatch(conversion)
              ? "is 1 in a .tflite or .mnn; an .onnx keeps it, and is written without the passes"
              : fmt::format("is now 1; {} sets another", optionText("input-shape"))));
    }
  }
  return notes;
}

std::vector<std::string> loweredSourceNotes(const Conversion& conversion) {
  const Graph& source = conversion.timeline.edited();
  std::set<std::string> notes;
  for (const Node* node : source.nodes()) {
    if (const auto& opaque = node->traits().opaque) {
      notes.insert(
          fmt::format("{} is kept as it is, and cannot be run. {}", node->op.typeName(), *opaque));
    } else if (const std::string_view vendor = node->traits().vendor; !vendor.empty()) {
      notes.insert(fmt::format("{} is kept as it is; of the runtimes only {}'s has it.",
                               node->op.typeName(), vendor));
    }
  }
  const auto isOther = [](const Property& entry) { return entry.name == "other signature"; };
  if (std::ranges::any_of(source.info().metadata, isOther)) {
    notes.insert(
        fmt::format("The file has several signatures. Only the one that {} names is shown and "
                    "changed, by default the first.",
                    optionText("signature")));
  }
  for (const Port& port : source.inputs()) {
    if (port.variable)
      notes.insert(
          "Each variable is shown as an input and an output. An .onnx has those, and your program "
          "must feed them back.");
  }
  return {notes.begin(), notes.end()};
}

std::vector<std::string> floatStageNotes(const Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  std::vector<std::string> notes = cameLowered(conversion.timeline) ? loweredSourceNotes(conversion)
                                                                    : freeBatchNotes(conversion);
  const Graph& source = conversion.timeline.edited();
  const auto givesCodes = [&](const Node* node) {
    return node->output() != ValueId::None && source.type(node->output()).quant;
  };
  if (recipe.quantize != Precision::Float && std::ranges::any_of(source.nodes(), givesCodes))
    notes.emplace_back("Operators that came quantized keep their types and scales.");
  if (recipe.quantize != Precision::Float && !conversion.awaitsQuantization()) {
    notes.push_back(conversion.blockers.empty()
                        ? fmt::format("Not quantized: the conversion stops after {}.", recipe.until)
                        : "Not quantized: the model must be lowered first.");
  }
  if (recipe.quantize == Precision::Float && !recipe.quantization.layers.empty()) {
    notes.emplace_back(fmt::format("The settings of single layers are unused, since {} is none.",
                                   optionText("quantize")));
  }
  if (recipe.packsWeights() && recipe.quantization.packing.bits < 8 && recipe.calibration.empty()) {
    notes.push_back(
        fmt::format("So few bits lose much, and nothing measured it. With {} the weights are "
                    "fitted to samples, and the result is checked.",
                    optionText("calibration")));
  }
  if (recipe.quantize == Precision::Float && !recipe.fixes.empty()) {
    notes.emplace_back(
        fmt::format("The fixes are unused, since {} is none.", optionText("quantize")));
  }
  return notes;
}

void checkIoType(Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  const Graph& source = conversion.timeline.edited();
  const auto isCodes = [&](const Port& port) { return source.type(port.value).quant.has_value(); };
  if (recipe.ioType == IoType::Float && (std::ranges::any_of(source.inputs(), isCodes) ||
                                         std::ranges::any_of(source.outputs(), isCodes))) {
    reportUnmatched(conversion,
                    fmt::format("Inputs and outputs that came quantized stay so, and {} is unused.",
                                optionText("io-type")));
  }
  if (recipe.ioType > IoType::Float && !recipe.passes.target->backend().filesAreLowered()) {
    reportUnmatched(conversion, fmt::format("{} takes and gives only floats, so {} is unused.",
                                            recipe.passes.target->title, optionText("io-type")));
  } else if (recipe.ioType > IoType::Float && recipe.quantize == Precision::Float &&
             !hasQuantizedValues(conversion.floatGraph)) {
    reportUnmatched(
        conversion,
        fmt::format(
            "Inputs and outputs stay float, since the model is not quantized, and {} is unused.",
            optionText("io-type")));
  }
}

void checkPacking(Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  if (recipe.quantize == Precision::Int16 && recipe.passes.target->packsWeights) {
    conversion.blockers.push_back({.reason = fmt::format("{} has no int16. Choose int8 or dynamic.",
                                                         recipe.passes.target->title),
                                   .invalid = true});
  }
  const Packing& packing = recipe.quantization.packing;
  if (packing == Packing() || recipe.packsWeights()) return;
  reportUnmatched(
      conversion,
      fmt::format(
          "{} needs dynamic for {}. In a .tflite the bits are 4, and a block is a multiple of 32.",
          optionText(packing.block > 0 ? "weight-block" : "weight-bits"), optionText("quantize")));
}

std::vector<Fix> splitsOf(const Recipe& recipe) {
  std::vector<Fix> splits = recipe.fixes;
  std::erase_if(splits, [](const Fix& fix) { return fix.kind != FixKind::SplitOutput; });
  return splits;
}

// It waits for the second stage, since without quantization the file is to stay as it is.
Result<void> restoreFloatWeights(Conversion& conversion, const Task& task) {
  Rewriter rewriter(conversion.timeline, kFloatWeightsPass, task);
  TRY(backendOf(rewriter.graph()).restoreFloatWeights(rewriter));
  rewriter.finish();
  return {};
}

// Accelerate or Schedule. It comes last, so that ranges and repairs are chosen on the layers as the
// model has them. Where it finds nothing to do, it is not listed.
Result<void> runLastPass(Conversion& conversion, const Task& task) {
  const Target target = conversion.recipe.passes.target;
  const Backend& backend = target->backend();
  const bool schedules = target->accelerator.empty();
  const PassInfo& pass = schedules ? kSchedulePass : kAcceleratePass;
  if (!conversion.blockers.empty() || !conversion.recipe.until.empty() ||
      (schedules && !target->microcontroller) ||
      skipsOf(conversion.recipe).passes.contains(pass.name))
    return {};
  Timeline timeline = conversion.timeline;
  Rewriter rewriter(timeline, pass, task);
  if (schedules) {
    rewriter.apply({"order-operators", "Order operators for the arena", "Order"},
                   std::bind_front(&Backend::orderForArena, &backend));
  } else {
    TRY(rewriter.run(backend.rulesForAccelerator(target)));
  }
  rewriter.finish();
  if (timeline.stepCount() > conversion.timeline.stepCount())
    conversion.timeline = std::move(timeline);
  return {};
}

// Empty if there are no samples or the graph cannot run, which leaves the checks to seeded inputs.
Result<Captured> captureFirstSample(const Conversion& conversion) {
  const Recipe& recipe = conversion.recipe;
  const Graph& graph = conversion.floatGraph;
  const auto& path = recipe.calibration.empty() ? recipe.samples : recipe.calibration;
  if (path.empty() || !conversion.blockers.empty()) return Captured();
  const SampleSet samples = TRY(SampleSet::open(recipe.sourceAt(path), graph));
  const std::vector<Tensor> inputs = TRY(samples.load(0));
  ValueIds values;
  for (const Value* value : graph.values()) {
    if (!value->constant && isNumeric(value->type.element)) values.push_back(value->id);
  }
  const Result<Engine> probe = floatEngine(graph, values);
  return probe ? probe->capture(inputs).value_or(Captured()) : Captured();
}

}  // namespace

bool Conversion::isQuantized() const { return timeline.findPass(kQuantizePass.name) != nullptr; }

bool Conversion::awaitsQuantization() const {
  if (isQuantized() || !blockers.empty() || !timeline.findPass(kLowerPass.name) ||
      (!recipe.until.empty() && recipe.until != kQuantizePass.name)) {
    return false;
  }
  // A model that came quantized needs the pass only for its inputs and outputs.
  return recipe.quantize != Precision::Float ||
         (recipe.effectiveIoType() != IoType::Float && hasQuantizedValues(floatGraph));
}

Result<Graph> viewFor(const Graph& model, const PassOptions& options) {
  const ModelView view{options.signature, options.changesInputs()};
  if (model.info().format == ModelFormat::Onnx || model.info().view == view) return model;
  return backendOf(model.info().format).reread(model, view);
}

Result<Conversion> convertFloat(const Graph& model, const Recipe& recipe, const Task& task,
                                const Conversion* earlier) {
  const Graph source =
      TRY(viewFor(model, recipe.passes).context("{}", recipe.model.filename().string()));
  if (earlier && earlier->timeline.source().info().view != source.info().view) earlier = nullptr;
  Conversion conversion{.recipe = recipe, .timeline = Timeline(source), .floatGraph = source};
  TRY(applySourceEdits(conversion, earlier, task));
  const bool isLowered = isLoweredFor(recipe, conversion.timeline);
  std::vector<FloatPass> passes(kFloatPasses.begin(), kFloatPasses.end());
  if (source.info().format != ModelFormat::Onnx) passes.insert(passes.begin(), kImportPass);
  if (isLowered) {
    passes.clear();
    Rewriter rewriter(conversion.timeline, kLowerPass, task, skipsOf(recipe));
    if (recipe.passes.changesInputs()) TRY(resizeLowered(rewriter, recipe.passes));
    TRY(recipe.passes.target->backend().fitTarget(rewriter, recipe.passes.target));
    rewriter.finish();
  }
  for (const FloatPass& pass : passes) {
    if (!takeOverPass(conversion, earlier, pass.info)) {
      earlier = nullptr;
      Rewriter rewriter(conversion.timeline, pass.info, task, skipsOf(recipe));
      TRY(pass.run(rewriter, recipe.passes));
      rewriter.finish();
    }
    if (pass.info.name == recipe.until) break;
  }
  adoptFloatResult(conversion);
  collectBlockers(conversion);
  // A file that is only handed on stays as it is, unless an accelerator was asked for.
  if (!conversion.awaitsQuantization() &&
      (!isLowered || (!recipe.passes.target->accelerator.empty() &&
                      recipe.passes.target != recipe.passes.target->backend().targets().data()))) {
    TRY(runLastPass(conversion, task));
  }
  conversion.notes = floatStageNotes(conversion);
  if (recipe.passes.signature != source.info().view.signature)
    reportUnmatched(conversion, fmt::format("Only a .tflite has signatures, so {} is unused.",
                                            optionText("signature")));
  checkIoType(conversion);
  checkPacking(conversion);
  checkLayerEntries(conversion);
  checkIntegerOnly(conversion);
  concludeEdits(conversion);
  return conversion;
}

Result<Conversion> quantizeWith(Conversion conversion, const Repairs& repairs,
                                const LearningSamples& samples, const Task& task) {
  const Recipe& recipe = conversion.recipe;
  conversion.triedRepairs = repairs;
  if (recipe.quantize != Precision::Float) {
    const auto unpacks = [&](const Node* node) {
      return node->is(OpKind::Dequantize) && conversion.floatGraph.constant(node->input(0));
    };
    if (conversion.floatGraph.info().format != ModelFormat::Onnx ||
        std::ranges::any_of(conversion.floatGraph.nodes(), unpacks))
      TRY(restoreFloatWeights(conversion, task));
    TRY(fixAndCalibrate(conversion, repairs, samples, task));
  }
  Rewriter rewriter(conversion.timeline, kQuantizePass, task, repairSkipsOf(recipe));
  if (recipe.quantize != Precision::Float) TRY(quantizeLayers(conversion, rewriter, samples));
  TRY(recipe.passes.target->backend().fitTarget(rewriter, recipe.passes.target));
  if (recipe.effectiveIoType() != IoType::Float)
    TRY(quantizePorts(rewriter, withVariables(recipe.streaming.states, rewriter.graph())));
  if (recipe.effectiveIoType() == IoType::UInt8) makePortsUnsigned(rewriter);
  rewriter.finish();
  collectBlockers(conversion);
  if (!recipe.passes.target->accelerator.empty()) TRY(runLastPass(conversion, task));
  return conversion;
}

Result<Conversion> quantizeConversion(const Conversion& lowered, const Task& task,
                                      std::shared_ptr<const Calibration> earlier,
                                      const SampleSet* samples) {
  Conversion conversion = lowered;
  if (earlier) conversion.calibration = std::move(earlier);
  if (samples) conversion.cache = nullptr;
  if (!lowered.awaitsQuantization()) return conversion;
  const Recipe& recipe = lowered.recipe;
  const bool repairs =
      recipe.repair == Repair::Auto &&
      (needsSamples(recipe.quantize) || (recipe.packsWeights() && !recipe.calibration.empty()));
  const auto learn = [&] {
    return repairs ? quantizeAndRepair(conversion, samples, task)
                   : quantizeWith(conversion, {}, {samples}, task);
  };
  conversion = TRY(quantizeOrRecall(conversion, task, learn));
  // An order changes no numbers, so the repairs are tried without it.
  if (recipe.passes.target->accelerator.empty()) TRY(runLastPass(conversion, task));
  checkIntegerOnly(conversion);
  const int64_t steps = conversion.timeline.stepCount();
  concludeEdits(conversion);
  if (conversion.timeline.stepCount() != steps) conversion.fidelity.reset();
  return conversion;
}

bool calibratesAlike(const Recipe& first, const Recipe& second) {
  return first.model == second.model && first.passes == second.passes &&
         first.until == second.until && first.calibration == second.calibration &&
         first.preprocessing == second.preprocessing && first.streaming == second.streaming &&
         editFloatsAlike(first, second) && splitsOf(first) == splitsOf(second);
}

CACHED_FIELDS(StepCheck, verdict, detail, sqnrDb)

Result<std::vector<StepCheck>> checkConversion(const Conversion& conversion, const Task& task) {
  const auto check = [&]() -> Result<std::vector<StepCheck>> {
    std::vector<StepCheck> checks =
        TRY(checkSteps(conversion.timeline, TRY(captureFirstSample(conversion)), task));
    for (size_t index = 0; index < conversion.edits.size(); ++index) {
      TRY(task.report("Measuring edits"));
      if (const auto step = conversion.edits[index].step)
        checks[*step] = effectOf(conversion, index);
    }
    return checks;
  };
  return cachedOr<std::vector<StepCheck>>(conversion, conversion.recipe, "checks", task, check);
}

}  // namespace lowerdeck
