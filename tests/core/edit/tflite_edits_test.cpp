#include "core/base/files.h"
#include "core/edit/scale_names.h"
#include "core/project/export.h"
#include "core/project/model_file.h"
#include "core/samples/arrays/npy.h"
#include "tests/core/edit/editing.h"
#include "tests/support/exports.h"
#include "tests/support/int8.h"

namespace lowerdeck::test {
namespace {

// Every result is judged in the file that is written.
class TfliteEdit : public testing::Test {
 protected:
  Graph written(const Editing& model) const {
    must(exportAlone(model.conversion(), scratch_ / "m.tflite"));
    return must(openModel(scratch_ / "m.tflite"));
  }
  Recipe int8Recipe() const {
    const Tensor sample = Tensor::of<float>({1, 1, 1, 4}, {-4, -1, 2, 4});
    must(writeFileAtomically(scratch_ / "x.npy", must(writeNpy(sample))));
    return {.quantize = Precision::Int8, .calibration = scratch_ / "x.npy"};
  }
  static const Node& convolutionIn(const Graph& graph) {
    const std::vector<const Node*> nodes = graph.nodes();
    return **std::ranges::find_if(nodes, [](const Node* node) { return node->inputs.size() == 3; });
  }

  const Floats row_{-2, -1, 0, 3};
  ScratchFolder scratch_;
};

TEST_F(TfliteEdit, ChangesAFloatModel) {
  Editing model(written(Editing(kFilterModel)));
  const Node conv = convolutionIn(model.edited());

  model.add(edit::SetAttributes{conv.name, {{"fused_activation_function", "NONE"}}});
  model.add(edit::SetValues{model.edited().value(conv.input(1)).name, 0, {3}});
  model.add(edit::InsertNode{"ADD", "", "y", "", {1.0L}});
  model.add(edit::RenameTensor{"y", "scores"});
  model.add(edit::SetInputShapes{{{"x", {1, 1, 2, 1}}}});

  const Graph file = written(model);
  EXPECT_THAT(portNames(file.outputs()), ElementsAre("scores"));
  // 3x + 1 and -2x + 1.5, with the channels last.
  EXPECT_THAT(runOnDevice(file, {-2, 3}), ElementsAre(-5, 5.5, 10, -4.5));
}

TEST_F(TfliteEdit, AWeightBeyondItsScaleWidensIt) {
  Editing model(written(Editing(kFilterModel, int8Recipe())));
  const std::string weights = model.edited().value(convolutionIn(model.edited()).input(1)).name;

  model.add(edit::SetValues{weights, 0, {2}});

  const Graph file = written(model);
  EXPECT_THAT(file.type(convolutionIn(file).input(1)).quant->scales,
              Pointwise(FloatNear(1e-7), Floats{2.0F / 127, 2.0F / 127}));
  EXPECT_THAT(runOnDevice(file, row_),
              Pointwise(FloatNear(0.06), Floats{0, 4.5, 0, 2.5, 0, 0.5, 6, 0}));
}

TEST_F(TfliteEdit, AQuantizedInputGetsACodeForEachPixelValue) {
  Recipe recipe = int8Recipe();
  recipe.ioType = IoType::Quantized;
  Editing model(written(Editing(kFilterModel, recipe)));

  const StepCheck effect = model.add(edit::BakePreprocessing{"x", {128}, {32}});

  const Graph file = written(model);
  EXPECT_EQ(file.type(file.inputs()[0].value).quant, (QuantParams{{1}, {-128}}));
  EXPECT_GT(effect.sqnrDb, 35);
}

TEST_F(TfliteEdit, AFloatNodeBeforeAQuantizedOutputIsNotCutToItsRange) {
  Recipe recipe = int8Recipe();
  recipe.ioType = IoType::Quantized;
  Editing model(written(Editing(kFilterModel, recipe)));

  model.add(edit::InsertNode{"MUL", "", "y", "", {255.0L}});

  const Graph file = written(model);
  EXPECT_EQ(file.type(file.outputs()[0].value).element, ElementType::Float32);
}

TEST_F(TfliteEdit, SetsTheScaleOfATensorAndOfOneChannel) {
  Editing model(kFilterModel, int8Recipe());

  model.add(edit::SetScale{"y", {}, 0.5, -100});
  model.add(edit::SetScale{"w", 1, 0.25});

  const Graph file = written(model);
  const Node& conv = convolutionIn(file);
  EXPECT_EQ(file.type(conv.output()).quant, (QuantParams{{0.5}, {-100}}));
  EXPECT_THAT(file.constant(conv.input(1)).load().toInts(), ElementsAre(127, -8));
  EXPECT_FLOAT_EQ(file.type(conv.input(2)).quant->scale(1),
                  0.25F * file.type(conv.input(0)).quant->scale());
  EXPECT_THAT(runOnDevice(file, row_), ElementsAre(0, 4.5, 0, 2.5, 0, 0.5, 3, 0));
}

TEST_F(TfliteEdit, RefusesScalesThatNoKernelTakes) {
  const Editing model(kFilterModel, int8Recipe());

  EXPECT_THAT(model.refusalOf(edit::SetScale{"y", {}, 0}), HasSubstr("above 0"));
  EXPECT_THAT(model.refusalOf(edit::SetScale{"y", {}, {}, 128}), HasSubstr("from -128 to 127"));
  EXPECT_THAT(model.refusalOf(edit::SetScale{"y", 0, 1}), HasSubstr("one scale for all"));
  EXPECT_THAT(model.refusalOf(edit::SetScale{"w", 2, 1}), HasSubstr("channels 0 to 1"));
  EXPECT_THAT(model.refusalOf(edit::SetScale{"w", 0, {}, 3}), HasSubstr("does not suit"));
  EXPECT_THAT(model.refusalOf(edit::SetScale{"w", 1, 1e-12}), HasSubstr("would not fit int32"));
  EXPECT_THAT(model.refusalOf(edit::SetScale{"y", {}, 1e-7}), HasSubstr("LiteRT needs less"));
  EXPECT_THAT(model.refusalOf(edit::SetScale{"b", {}, 1}), HasSubstr("A bias has the scale"));
}

TEST_F(TfliteEdit, RefusesFreeDimensionsAndBadOptions) {
  const Editing model(written(Editing(kFilterModel)));
  const std::string conv = convolutionIn(model.edited()).name;

  EXPECT_THAT(model.refusalOf(edit::SetInputShapes{{{"x", {"n", 1, 4, 1}}}}),
              HasSubstr("fixed sizes"));
  EXPECT_THAT(model.refusalOf(edit::SetAttributes{conv, {{"strides", edit::Numbers{1}}}}),
              HasSubstr("takes 2 numbers"));
  EXPECT_THAT(model.refusalOf(edit::SetAttributes{conv, {{"strides", edit::Numbers{0, 1}}}}),
              HasSubstr("does not suit"));
}

}  // namespace
}  // namespace lowerdeck::test
