#include <QMessageBox>
#include <QPushButton>
#include <QTimer>
#include <QXmlStreamReader>

#include "core/base/files.h"
#include "core/project/outputs.h"
#include "core/samples/arrays/npy.h"
#include "tests/ui/window_fixture.h"
#include "ui/canvas/painting/graph_image.h"
#include "ui/shell/application.h"

namespace lowerdeck::test {
namespace {

using Safeguards = WindowTest;

TEST_F(Safeguards, AnExceptionOnTheWindowsThreadIsReportedAndTheProgramGoesOn) {
  QString reported;
  QObject listener;
  QObject::connect(static_cast<Application*>(qApp), &Application::failed, &listener,
                   [&](const QString& message) { reported = message; });

  QTimer::singleShot(0, &listener, [] { throw std::runtime_error("Planted fault"); });

  ASSERT_TRUE(QTest::qWaitFor([&] { return !reported.isEmpty(); }));
  EXPECT_EQ(reported, "Planted fault");
}

TEST_F(Safeguards, AControlCharacterInANameLeavesTheSvgWellFormed) {
  const Graph graph = liftOnnxText("g (float[2] x) => (float[2] y) { y = Relu(x) }");
  Recipe recipe{.edits = {edit::RenameNode{"y", "a\x01\x1b[2Jb"}}};
  const auto conversion = std::make_shared<const Conversion>(must(convertFloat(graph, recipe, {})));
  const std::filesystem::path path = scratch_ / "graph.svg";

  must(saveGraphPicture(pictureAfter(1, conversion), QString::fromStdString(path.string()), {}));

  const QByteArray svg = QByteArray::fromStdString(must(readFile(path)));
  EXPECT_TRUE(svg.contains("a\\u0001"));
  QXmlStreamReader xml(svg);
  while (!xml.atEnd()) xml.readNext();
  EXPECT_FALSE(xml.hasError()) << xml.errorString().toStdString();
}

TEST_F(Safeguards, AnExportAsksBeforeItLosesAnOutputOrAnotherFile) {
  // The scores are a thousandth of the boxes, so plain int8 rounds them all to 0.
  const auto model =
      writeModel("head.onnx", R"(g (float[1,8] x) => (float[1,16] y) <float far = {1000}> {
    boxes = Mul(x, far)
    scores = Sigmoid(x)
    y = Concat<axis = 1>(boxes, scores)
  })");
  must(writeFileAtomically(scratch_ / "x.npy", must(writeNpy(seededFloats({8, 1, 8}, 1)))));
  must(saveRecipe({.model = model,
                   .quantize = Precision::Int8,
                   .repair = Repair::None,
                   .calibration = scratch_ / "x.npy"},
                  scratch_ / "head.json"));
  const auto path = scratch_ / "head.tflite";
  must(writeFileAtomically(path, "notes"));
  open(scratch_ / "head.json");

  document_.exportTo(path);
  settle();
  EXPECT_THAT(visibleText(), testing::HasSubstr("Quantization loses 'y[:, 8:16]'"));
  click("Export anyway");
  settle();
  EXPECT_EQ(must(readFile(path)), "notes");
  click("Replace it");
  settle();

  EXPECT_EQ(must(readFile(path)).substr(4, 4), "TFL3");
}

}  // namespace
}  // namespace lowerdeck::test
