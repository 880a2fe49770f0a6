#include "core/project/conversion.h"

#include "core/project/evaluation.h"
#include "core/project/export.h"
#include "core/project/final_conversion.h"
#include "core/project/pipeline.h"
#include "core/samples/arrays/npy.h"
#include "core/tflite/file/tflite_reader.h"
#include "core/tflite/targets.h"
#include "tests/support/exports.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Converting : public testing::Test {
 protected:
  Converting() {
    must(writeFileAtomically(folder_ / "x.npy", must(writeNpy(seededFloats({4, 2, 5, 5}, 1)))));
  }

  Recipe int8() const {
    return {.quantize = Precision::Int8, .repair = Repair::None, .calibration = folder_ / "x.npy"};
  }

  ScratchFolder folder_;
  Graph convRelu_ = liftOnnxText(R"(
    g (float[N,2,5,5] x, float[3,2,3,3] w_filters) => (float[N,3,3,3] y) {
      c = Conv(x, w_filters)
      y = Relu(c)
    })");
  Graph unknown_ = liftOnnxText(R"(
    <ir_version: 8, opset_import: ["" : 17, "com.example" : 1]>
    g (float[1,4] x) => (float[1,4] first, float[1,4] second) {
      first = com.example.Mystery(x)
      second = com.example.Riddle(x)
    })");
};

TEST_F(Converting, AnExportSkipsHistogramsOnlyWhereTheyChangeNoByte) {
  for (const RangeMethod method : {RangeMethod::MinMax, RangeMethod::Percentile}) {
    Recipe recipe = int8();
    recipe.quantization.ranges = method;
    recipe.quantization.percentile = 90;
    const Conversion whole = must(convert(convRelu_, recipe, {}));
    const Conversion quick = must(convertForExport(convRelu_, recipe, {}));

    EXPECT_EQ(must(exportBytes(quick, ModelFormat::Tflite)),
              must(exportBytes(whole, ModelFormat::Tflite)));
    const ValueId input = quick.floatGraph.inputs()[0].value;
    EXPECT_EQ(quick.calibration->find(input)->histogram.counts().empty(),
              method == RangeMethod::MinMax);
  }
}

TEST_F(Converting, SaysThatAFreeBatchBecameOne) {
  EXPECT_THAT(must(convert(convRelu_, {}, {})).notes, ElementsAre(HasSubstr("'x' has a free")));
  EXPECT_THAT(
      must(convert(convRelu_, {.passes = {.inputShapes = {{"x", {1, 2, 5, 5}}}}}, {})).notes,
      ElementsAre());
}

TEST_F(Converting, TheFirstStageIsNeverExportedAsInt8) {
  const Conversion lowered = must(convertFloat(convRelu_, int8(), {}));
  ASSERT_TRUE(lowered.awaitsQuantization());
  EXPECT_FALSE(exportBytes(lowered, ModelFormat::Tflite));
  EXPECT_FALSE(exportBytes(lowered, ModelFormat::Onnx));

  const Conversion quantized = must(quantizeConversion(lowered, {}));

  EXPECT_EQ(quantized.calibration->sampleCount, 4);
  EXPECT_EQ(quantized.floatSteps, lowered.timeline.stepCount());
  EXPECT_THAT(opNames(must(exportedGraph(quantized, ModelFormat::Tflite))),
              ElementsAre("tfl.QUANTIZE", "tfl.CONV_2D", "tfl.DEQUANTIZE"));
  EXPECT_THAT(must(exportBytes(quantized, ModelFormat::Onnx)), HasSubstr("DequantizeLinear"));
}

TEST_F(Converting, AnotherSchemeRunsNoSamples) {
  const Conversion first = must(convert(convRelu_, int8(), {}));
  std::filesystem::remove(int8().calibration);
  Recipe other = int8();
  other.quantize = Precision::Int16;
  other.quantization = {.ranges = RangeMethod::Percentile, .layers = {{"gone", {}}}};
  other.skipUnmatched = true;
  ASSERT_TRUE(calibratesAlike(int8(), other));

  const Conversion second =
      must(quantizeConversion(must(convertFloat(convRelu_, other, {})), {}, first.calibration));

  EXPECT_EQ(second.calibration, first.calibration);
  EXPECT_THAT(second.notes, testing::Contains(HasSubstr("layer 'gone' is unused")));
  other.preprocessing.bgr = true;
  EXPECT_FALSE(calibratesAlike(int8(), other));
}

TEST_F(Converting, AnotherTargetRunsNoSamplesIfItsFloatGraphIsTheSame) {
  const Conversion first = must(convert(convRelu_, int8(), {}));
  Recipe other = int8();
  other.passes.target = tfl::micro();

  EXPECT_EQ(calibrationFor(must(convertFloat(convRelu_, other, {})), first), first.calibration);

  // Stands in for a target that lowers the model otherwise.
  Conversion different = must(convertFloat(convRelu_, other, {}));
  different.floatGraph = convertUntil(convRelu_, "lower").result();
  EXPECT_EQ(calibrationFor(different, first), nullptr);
  other.calibration = "elsewhere.npy";
  EXPECT_EQ(calibrationFor(must(convertFloat(convRelu_, other, {})), first), nullptr);
}

TEST_F(Converting, Int8WithoutSamplesSaysWhatToGive) {
  EXPECT_THAT(errorOf(convert(convRelu_, {.quantize = Precision::Int8}, {})),
              HasSubstr("--calibration"));
}

TEST_F(Converting, AFloatOnnxIsTheEndOfFuseWhateverRanAfterIt) {
  const Conversion whole = must(convert(convRelu_, {}, {}));
  const Conversion trimmed = must(convert(convRelu_, trimmedFor({}, ModelFormat::Onnx), {}));

  EXPECT_EQ(trimmed.timeline.passes().back().info.name, "fuse");
  EXPECT_GT(whole.timeline.stepCount(), trimmed.timeline.stepCount());
  EXPECT_EQ(must(exportBytes(whole, ModelFormat::Onnx)),
            must(exportBytes(trimmed, ModelFormat::Onnx)));
  EXPECT_THAT(errorOf(exportBytes(trimmed, ModelFormat::Tflite)), HasSubstr("stops after fuse"));
}

TEST_F(Converting, AllBlockersAreListedAndOnnxStillWorks) {
  const Conversion conversion = must(convert(unknown_, {}, {}));

  EXPECT_THAT(errorOf(exportAlone(conversion, folder_ / "out.tflite")),
              AllOf(HasSubstr("'first'"), HasSubstr("'second'")));
  EXPECT_FALSE(exists(folder_ / "out.tflite"));
  EXPECT_THAT(must(exportBytes(conversion, ModelFormat::Onnx)), HasSubstr("Riddle"));
}

TEST_F(Converting, ABlockedInt8ModelIsNotExportedAsFloat) {
  EXPECT_THAT(errorOf(exportBytes(must(convert(unknown_, int8(), {})), ModelFormat::Onnx)),
              HasSubstr("Mystery"));
}

TEST_F(Converting, AnInvalidNodeRulesOutOnnxToo) {
  const Graph source = liftOnnxText(R"(
    g (float[1,2,5,5] x, float[3,2,3,3] w_filters, float[2] w_bias) => (float[1,3,3,3] y) {
      y = Conv(x, w_filters, w_bias)
    })");

  const Conversion conversion = must(convert(source, {}, {}));

  EXPECT_THAT(errorOf(exportBytes(conversion, ModelFormat::Onnx)),
              AllOf(HasSubstr("1 blocker"), HasSubstr("'y'"), HasSubstr("bias")));
}

TEST_F(Converting, ATfliteIsWrittenBackAsItWas) {
  must(exportAlone(must(convert(convRelu_, {}, {})), folder_ / "m.tflite"));

  const Conversion again = must(convert(must(readTflite(folder_ / "m.tflite")), {}, {}));

  EXPECT_THAT(opNames(again.timeline.result()), ElementsAre("tfl.CONV_2D"));
  EXPECT_EQ(must(exportBytes(again, ModelFormat::Tflite)), must(readFile(folder_ / "m.tflite")));
  EXPECT_TRUE(exportBytes(again, ModelFormat::Onnx));
}

TEST_F(Converting, CanBeCancelled) {
  std::stop_source stop;
  const auto stopInCalibration = [&](std::string_view, int64_t, int64_t) { stop.request_stop(); };
  const Conversion lowered = must(convertFloat(convRelu_, int8(), {}));

  const Result<Conversion> result =
      quantizeConversion(lowered, {stop.get_token(), stopInCalibration});

  ASSERT_FALSE(result);
  EXPECT_TRUE(result.error().cancelled);
}

TEST_F(Converting, EveryStepOfAnInt8ConversionIsChecked) {
  const Conversion conversion = must(convert(convRelu_, int8(), {}));

  std::vector<Verdict> verdicts;
  for (const StepCheck& check : must(checkConversion(conversion, {}))) {
    verdicts.push_back(check.verdict);
  }

  EXPECT_EQ(std::ssize(verdicts), conversion.timeline.stepCount());
  EXPECT_THAT(verdicts, AllOf(Contains(Verdict::Passed), Contains(Verdict::Lossy),
                              Not(Contains(Verdict::Failed))));
}

TEST_F(Converting, JudgingOnTheCalibrationDataIsSaid) {
  Recipe recipe = int8();
  const auto notes = [&] {
    return must(evaluate(must(convert(convRelu_, recipe, {})), {})).comparison.notes;
  };
  EXPECT_THAT(notes(), ElementsAre(HasSubstr("calibration data")));

  recipe.samples = recipe.calibration;
  EXPECT_THAT(notes(), ElementsAre(HasSubstr("calibration data")));
}

}  // namespace
}  // namespace lowerdeck::test
