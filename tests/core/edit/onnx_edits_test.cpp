#include "core/base/files.h"
#include "core/edit/attributes/attributes.h"
#include "core/samples/arrays/npy.h"
#include "tests/core/edit/editing.h"

namespace lowerdeck::test {
namespace {

using namespace edit;

TEST(Edit, RenamesNodesTensorsAndPorts) {
  Editing model(kForkModel);

  model.add(RenameNode{"relu", "gate"});
  model.add(RenameTensor{"sum", "shifted"});
  model.add(RenameTensor{"x", "image"});
  EXPECT_EQ(model.add(RenameTensor{"y", "scores"}).verdict, Verdict::Passed);

  EXPECT_EQ(model.edited().value(nodeNamed(model.edited(), "gate").input(0)).name, "shifted");
  EXPECT_THAT(portNames(model.result().inputs()), ElementsAre("image"));
  EXPECT_THAT(portNames(model.result().outputs()), ElementsAre("scores", "low"));
}

TEST(Edit, ChangesAndResetsAttributes) {
  Editing model("g (float[2] x) => (float[2] y) { y = LeakyRelu<alpha = 0.5>(x) }");

  model.add(SetAttributes{"y", {{"alpha", 0.25L}}});
  EXPECT_THAT(runFloat(model.result(), {-8, 1}), ElementsAre(-2, 1));

  model.add(SetAttributes{"y", {}, {"alpha"}});  // The specification's default is 0.01.
  EXPECT_THAT(runFloat(model.result(), {-100, 1}), Pointwise(FloatNear(1e-6), Floats{-1, 1}));
}

TEST(Edit, NewShapesReachTheOutputs) {
  Editing model(kFilterModel);

  const StepCheck effect = model.add(SetAttributes{"conv", {{"strides", Numbers{1, 2}}}});

  EXPECT_THAT(effect.detail, HasSubstr("'y' went from 1×2×1×4 to 1×2×1×2"));
  EXPECT_THAT(runFloat(model.edited(), {1, 2, -3, 4}), ElementsAre(1, 0, 0, 6.5));
}

TEST(Edit, AttributeFieldsComeFromTheSchema) {
  std::vector<std::string> names;
  for (const AttributeField& field :
       attributeFieldsOf(nodeNamed(liftOnnxText(kFilterModel), "conv").op)) {
    names.push_back(field.name);
  }

  EXPECT_THAT(names,
              ElementsAre("auto_pad", "dilations", "group", "kernel_shape", "pads", "strides"));
}

TEST(Edit, FreesAndFixesDimensions) {
  Editing model(kFilterModel);
  const auto outputShape = [&] { return model.edited().shape(model.edited().outputs()[0].value); };

  model.add(SetInputShapes{{{"x", {"batch", 1, 1, "?"}}}});
  EXPECT_THAT(outputShape(), ElementsAre(kFreeDim, 2, 1, kFreeDim));
  EXPECT_EQ(model.edited().type(model.edited().inputs()[0].value).dimName(0), "batch");

  model.add(SetInputShapes{{{"x", {3, 1, 5, 7}}}});
  EXPECT_THAT(outputShape(), ElementsAre(3, 2, 5, 7));
}

TEST(Edit, CutsABlockOut) {
  Editing model(kForkModel);

  EXPECT_EQ(model.add(Cut{{"sum"}, {"relu"}}).verdict, Verdict::Lossy);

  EXPECT_THAT(opNames(model.edited()), ElementsAre("onnx.Relu"));
  EXPECT_THAT(portNames(model.result().inputs()), ElementsAre("sum"));
  EXPECT_THAT(runFloat(model.result(), kForkInput), ElementsAre(2, 0));
}

TEST(Edit, TheStepOfACutIsAtItsNewEnd) {
  Editing model(kForkModel);

  model.add(Cut{{}, {"low", "relu"}});

  EXPECT_EQ(model.conversion().timeline.step(0).patch.focus, nodeNamed(model.edited(), "relu").id);
}

TEST(Edit, RefusesToStartAtATensorThatNothingReads) {
  const Editing model(R"(
    g (float[2] x) => (float[2] y) {
      y = Relu(x)
      spare = Neg(x)
    })");

  EXPECT_THAT(model.refusalOf(Cut{{"spare"}, {}}), HasSubstr("No output depends on 'spare'"));
}

TEST(Edit, DeletingANodeWithAnOmittedOutputSparesItsSibling) {
  Editing model(R"(
    g (float[1,1,1] x) => (float[1,1,1] a, float[1,1,1] b) <float[1,1,1] w = {1}> {
      shared = Neg(x)
      [first] "", a = RNN <hidden_size = 1> (shared, w, w)
      [second] "", b = RNN <hidden_size = 1> (shared, w, w, "")
    })");

  model.add(DeleteNode{"first"});

  EXPECT_THAT(portNames(model.edited().outputs()), ElementsAre("b"));
}

TEST(Edit, AddsAndRemovesOutputs) {
  Editing model(kForkModel);

  model.add(AddOutput{"sum"});
  model.add(RemoveOutput{"y"});

  EXPECT_THAT(portNames(model.result().outputs()), ElementsAre("low", "sum"));
  EXPECT_THAT(opNames(model.edited()), ElementsAre("onnx.Add", "onnx.Neg"));
}

TEST(Edit, WhatOnlyADeletedNodeReadBecomesAnOutput) {
  Editing model(kForkModel);

  model.add(DeleteNode{"y"});

  EXPECT_THAT(portNames(model.result().outputs()), ElementsAre("relu", "low"));
  EXPECT_THAT(runFloat(model.result(), kForkInput), ElementsAre(3, 0));
}

TEST(Edit, BypassesANode) {
  Editing model(kForkModel);

  model.add(BypassNode{"relu"});
  EXPECT_THAT(runFloat(model.result(), kForkInput), ElementsAre(6, -8));

  model.add(BypassNode{"y"});
  EXPECT_THAT(portNames(model.result().outputs()), ElementsAre("y", "low"));
  EXPECT_THAT(runFloat(model.result(), kForkInput), ElementsAre(3, -4));
}

TEST(Edit, InsertsANodeForOneReaderOrBeforeAnOutput) {
  Editing model(kForkModel);

  model.add(InsertNode{"Abs", "", "sum", "relu"});
  model.add(InsertNode{"Clip", "cap", "y", "", {0.0L, 7.0L}});

  EXPECT_THAT(runFloat(model.result(), kForkInput), ElementsAre(6, 7));
  EXPECT_THAT(portNames(model.result().outputs()), ElementsAre("y", "low"));
  EXPECT_EQ(nodeNamed(model.edited(), "low").input(0), nodeNamed(model.edited(), "sum").output());
}

TEST(Edit, ReconnectsAnInput) {
  Editing model(kForkModel);

  model.add(Reconnect{"y", 1, "low"});

  EXPECT_THAT(runFloat(model.result(), kForkInput), ElementsAre(-9, 0));
}

TEST(Edit, ChangesValuesAndReplacesConstants) {
  const ScratchFolder scratch;
  must(writeFileAtomically(scratch / "k.npy", must(writeNpy(Tensor::list<double>({10, 100})))));
  Editing model(kForkModel);

  model.add(SetValues{"shift", 1, {5}});
  model.add(ReplaceConstant{"two", scratch / "k.npy"});

  EXPECT_THAT(runFloat(model.result(), kForkInput), ElementsAre(30, 200));
}

TEST(Edit, ChangesTheValueOfAConstantNode) {
  Editing model(R"(g (float[2] x) => (float[2] y) {
    k = Constant<value = float[2] {1, 2}>()
    y = Mul(x, k)
  })");

  model.add(SetValues{"k", 0, {4}});

  EXPECT_THAT(runFloat(model.result(), {3, 3}), ElementsAre(12, 6));
}

TEST(Edit, BakedPreprocessingTakesRgbPixelsAndLeavesTheSamplesAlone) {
  const BakePreprocessing bake{"x", {1, 2, 3}, {1, 2, 4}, /*bgr=*/true};
  Editing model("g (float[1,3,1,1] x) => (float[1,3,1,1] y) { y = Neg(x) }",
                {.preprocessing = {bake.mean, bake.std, bake.bgr}});

  EXPECT_EQ(model.add(bake).verdict, Verdict::Passed);

  // Blue comes first: (30 - 1) / 1, (20 - 2) / 2 and (11 - 3) / 4.
  EXPECT_THAT(runFloat(model.result(), {11, 20, 30}), ElementsAre(-29, -9, -2));
  EXPECT_EQ(model.recipe().preprocessing, (Preprocessing{.mean = {0}, .std = {1}}));
  EXPECT_EQ(withoutEdit(model.recipe(), 0).preprocessing.std, bake.std);
}

TEST(Edit, BakingWarnsAboutAFolderOfArrays) {
  const ScratchFolder scratch;
  create_directory(scratch / "arrays");
  must(writeFileAtomically(scratch / "arrays/0.npy",
                           must(writeNpy(Tensor::of({1, 2}, kForkInput)))));
  Editing model(kForkModel, {.samples = scratch / "arrays"});

  model.add(BakePreprocessing{"x", {128}});

  EXPECT_THAT(model.conversion().notes, ElementsAre(HasSubstr("arrays must hold RGB pixels")));
}

TEST(Edit, SaysHowFarTheOutputsMovedOnTheSamples) {
  const ScratchFolder scratch;
  must(writeFileAtomically(scratch / "x.npy", must(writeNpy(Tensor::of({1, 2}, kForkInput)))));
  Editing model(kForkModel, {.samples = scratch / "x.npy"});

  const StepCheck effect = model.add(SetValues{"two", 0, {2.2L}});

  // 6 becomes 6.6: a tenth off, which is 20 dB.
  EXPECT_EQ(effect.verdict, Verdict::Lossy);
  EXPECT_NEAR(effect.sqnrDb, 20, 1e-3);
  EXPECT_THAT(effect.detail, HasSubstr("'y' moved by up to 0.6, where its largest value was 6"));
  EXPECT_EQ(must(checkConversion(model.conversion(), {})).front().detail, effect.detail);
}

using Refusals = std::vector<std::pair<Edit, std::string>>;

TEST(Edit, RefusesWhatWouldBreakTheGraph) {
  const Editing model(kForkModel);
  for (const auto& [edit, reason] : Refusals{
           {RenameNode{"rellu", "a"}, "no node 'rellu'. Did you mean 'relu'?"},
           {RenameNode{"relu", "sum"}, "already a node named 'sum'"},
           {RenameTensor{"relu", "x"}, "already a tensor named 'x'"},
           {RenameTensor{"relu", ""}, "is empty"},
           {SetAttributes{"relu", {{"alpha", 1.0L}}}, "Relu has no attribute"},
           {SetInputShapes{{{"x", {1, 3}}}}, "does not suit 'sum'"},
           {SetInputShapes{{{"x", {2}}}}, "has 2 dimensions, not 1"},
           {SetInputShapes{{{"x", {0, 2}}}}, "must be 1 or more"},
           {SetInputShapes{{{"sum", {1, 2}}}}, "is not an input"},
           {Cut{}, "names no tensor"},
           {Cut{{"relu"}, {"low"}}, "No output depends on 'relu'"},
           {Cut{{"y"}, {}}, "both an input and an output"},
           {Cut{{}, {"y", "y"}}, "listed twice"},
           {AddOutput{"y"}, "an output already"},
           {AddOutput{"two"}, "is a constant"},
           {RemoveOutput{"sum"}, "is not an output"},
           {DeleteNode{"sum"}, "would have no output"},
           {BypassNode{"relu", 1}, "has no input 1"},
           {BypassNode{"y", 1}, "would only repeat 'two'"},
           {InsertNode{"Rellu", "", "sum"}, "Did you mean 'Relu'?"},
           {InsertNode{"Relu", "y", "sum"}, "'y' is taken"},
           {InsertNode{"Relu", "", "sum", "y"}, "'y' does not read 'sum'"},
           {InsertNode{"Relu", "", "sum", "", {1.0L}}, "takes 0 after its first input"},
           {InsertNode{"Cast", "", "relu"}, "'to' is needed"},
           {InsertNode{"Cast", "", "relu", "", {}, {{"to", 7.0L}}}, "does not suit 'y'"},
           {Reconnect{"sum", 0, "y"}, "would make a cycle"},
           {Reconnect{"sum", 5, "x"}, "has 2 inputs"},
           {Reconnect{"sum", 0, "two"}, "No output would depend on an input"},
           {SetValues{"sum", 0, {1}}, "is not a constant"},
           {SetValues{"shift", 1, {1, 2}}, "cannot start at 1"},
           {SetValues{"shift", 0, {1e60L}}, "float32 cannot hold"},
           {ReplaceConstant{"shift", "missing.npy"}, "missing.npy"},
           {BakePreprocessing{"x"}, "nothing to bake"},
           {BakePreprocessing{"x", {0}, {0}}, "must be above 0"},
           {BakePreprocessing{"x", {1, 2, 3}}, "does not have 3 channels"},
           {SetScale{"sum", {}, 0.5}, "is not quantized"},
           {SetMetadata{"author"}, "no metadata 'author'"},
           {SkipPass{"lower"}, "can be switched off are"},
           {SkipRule{"no-such-rule"}, "has no step"},
       }) {
    EXPECT_THAT(model.refusalOf(edit), HasSubstr(reason));
  }
}

TEST(Edit, RefusesWhatDoesNotSuitAConvolution) {
  const ScratchFolder scratch;
  must(writeFileAtomically(scratch / "w.npy", must(writeNpy(seededFloats({2, 3, 1, 1}, 1)))));
  const Editing model(kFilterModel);
  for (const auto& [edit, reason] : Refusals{
           {SetAttributes{"conv", {{"stride", 1.0L}}}, "Did you mean 'strides'?"},
           {SetAttributes{"conv", {{"auto_pad", "SAME"}}}, "is not one of NOTSET"},
           {SetAttributes{"conv", {{"group", 1.5L}}}, "cannot hold 1.5"},
           {SetAttributes{"conv", {{"group", 2.0L}}}, "does not suit 'conv'"},
           {SetAttributes{"conv", {{"strides", Numbers{1, 0}}}}, "does not suit 'conv'"},
           {SetAttributes{"conv", {{"dilations", Numbers{0, -1}}}}, "does not suit 'conv'"},
           {SetAttributes{"conv", {{"pads", Numbers{1, 1}}}}, "does not suit 'conv'"},
           {SetAttributes{"conv", {{"kernel_shape", Numbers{1, 2}}}}, "but its weights are"},
           {SetInputShapes{{{"x", {1, 3, 1, 4}}}}, "Its input has 3 channels"},
           {ReplaceConstant{"w", scratch / "w.npy"}, "take 3"},
           {SkipPass{"merge-convolutions"}, "could no longer be converted"},
       }) {
    EXPECT_THAT(model.refusalOf(edit), HasSubstr(reason));
  }
}

}  // namespace
}  // namespace lowerdeck::test
