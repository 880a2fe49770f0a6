#include "core/base/files.h"
#include "tests/ui/window_fixture.h"

namespace lowerdeck::test {
namespace {

struct ExportCase {
  std::string name;  // Of a folder in the corpus, or "demo".
  std::string calibration;
  std::string mean = "127.5";
  std::string std = "127.5";
  bool bgr = false;
  std::string shapeOfX;
};

void PrintTo(const ExportCase& model, std::ostream* out) { *out << model.name; }

// The window is set up by clicking and typing, and the command line by its options.
class SameBytesTest : public WindowTest,
                      public testing::WithParamInterface<std::tuple<ExportCase, int>> {
 protected:
  SameBytesTest() : WindowTest(threads()) {}

  static int threads() { return std::get<int>(GetParam()); }

  void expectSameBytes(const std::string& file, std::vector<std::string> arguments) {
    click("Export…");
    answerFileDialog(scratch_ / file);
    waitUntil([this] { return document_.isIdle(); });
    // The other thread count, so that this also shows that the count does not matter.
    arguments.insert(arguments.end(),
                     {"--threads", threads() == 1 ? "8" : "1", "-o", scratch_ / ("cli_" + file)});
    const ProgramRun run = runProgram("lowerdeck-cli", arguments);
    ASSERT_EQ(run.status, 0) << run.errors;
    EXPECT_TRUE(must(readFile(scratch_ / file)) == must(readFile(scratch_ / ("cli_" + file))))
        << file;
  }

  // Checks and comparison are not needed here.
  void finishConverting() {
    waitUntil([this] { return document_.isOpen() && !document_.isConverting(); });
    while (document_.jobs().progress()) document_.jobs().cancel();
  }
};

TEST_P(SameBytesTest, WindowAndCommandLineExportTheSameFiles) {
  const auto& model = std::get<ExportCase>(GetParam());
  const bool demo = model.name == "demo";
  const auto corpus = demo ? demoPath("") : sharedPath("corpus");
  if (!corpus) GTEST_SKIP() << "The corpus is missing.";
  const auto path = *corpus / (demo ? "fashion.onnx" : "onnx/" + model.name + "/model.onnx");
  std::vector<std::string> arguments{"convert", path};

  document_.open(path);
  finishConverting();
  if (!model.shapeOfX.empty()) {
    click("Options…");
    type("x", model.shapeOfX);
    click("OK");
    finishConverting();
    arguments.insert(arguments.end(), {"--input-shape", "x=" + model.shapeOfX});
  }
  expectSameBytes("float.tflite", arguments);
  expectSameBytes("float.onnx", arguments);

  choose("Precision", "int8");
  type("Calibration", *corpus / model.calibration);
  type("Mean", model.mean);
  type("Std", model.std);
  if (model.bgr) choose("Channels", "Blue, green, red");
  settle();
  click("OK");
  finishConverting();
  arguments.insert(arguments.end(),
                   {"--quantize", "int8", "--calibration", *corpus / model.calibration, "--mean",
                    model.mean, "--std", model.std, model.bgr ? "--bgr" : "--no-bgr"});
  expectSameBytes("int8.tflite", arguments);
}

const ExportCase kExportCases[] = {
    {"demo", "calibration"},
    {"flowers_mobilenetv2", "samples/flowers/calibration"},
    {.name = "ppocr_cls_mobilenetv3",
     .calibration = "samples/text_orientation/calibration",
     .bgr = true,
     .shapeOfX = "1,3,48,192"},
    {"mnist_cntk", "samples/digits/calibration_x.npy"},
    {"ultraface_rfb320", "samples/photos", "127", "128"},
};

INSTANTIATE_TEST_SUITE_P(Models, SameBytesTest,
                         testing::Combine(testing::ValuesIn(kExportCases), testing::Values(1, 8)),
                         [](const auto& info) {
                           return fmt::format("{}_{}", std::get<0>(info.param).name,
                                              std::get<1>(info.param));
                         });

}  // namespace
}  // namespace lowerdeck::test
