#include <QImage>

#include "tests/ui/quick_demo.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;

QImage pictureAt(const std::filesystem::path& path) { return QImage(path.c_str()); }

TEST(Program, OpensTheDemoWithoutArguments) {
  const ScratchFolder scratch;
  const ProgramRun run = runProgram(
      "lowerdeck",
      {"--until", "tidy", "--save-recipe", scratch / "r.json", "--screenshot", scratch / "w.png"});

  ASSERT_EQ(run.status, 0) << run.errors;
  EXPECT_EQ(must(readRecipe(scratch / "r.json")).model.filename(), "fashion.onnx");
  EXPECT_GT(pictureAt(scratch / "w.png").width(), 600);
}

TEST(Program, ExportsTheGraphAtAStep) {
  const ScratchFolder scratch;
  const std::string model = demoPath("fashion.onnx");
  ASSERT_EQ(runProgram("lowerdeck", {model, "--export-graph", scratch / "source.png"}).status, 0);
  ASSERT_EQ(
      runProgram("lowerdeck", {model, "--step", "30", "--export-graph", scratch / "later.png"})
          .status,
      0);

  ASSERT_FALSE(pictureAt(scratch / "later.png").isNull());
  EXPECT_NE(pictureAt(scratch / "source.png"), pictureAt(scratch / "later.png"));
}

TEST(Program, AGraphWaitsOnlyForTheStagesUpToItsStep) {
  const ScratchFolder scratch;
  const auto exportAt = [&](const std::string& step) {
    return runProgram("lowerdeck", {"--calibration", scratch / "missing", "--step", step,
                                    "--export-graph", scratch / (step + ".svg")});
  };

  EXPECT_EQ(exportAt("3").status, 0);
  EXPECT_TRUE(std::filesystem::exists(scratch / "3.svg"));
  const ProgramRun late = exportAt("9999");
  EXPECT_EQ(late.status, 1);
  EXPECT_THAT(late.errors, HasSubstr("missing"));
}

TEST(Program, BadInputIs1AndWrongUsageIs2) {
  const ScratchFolder scratch;
  const std::string picture = scratch / "w.png";
  const ProgramRun missing = runProgram("lowerdeck", {"missing.onnx", "--screenshot", picture});
  EXPECT_EQ(missing.status, 1);
  EXPECT_THAT(missing.errors, HasSubstr("missing.onnx"));

  EXPECT_EQ(runProgram("lowerdeck", {"--workspace", "kitchen"}).status, 2);
  EXPECT_EQ(runProgram("lowerdeck", {"--quantize", "int3"}).status, 2);
  const ProgramRun late =
      runProgram("lowerdeck", {"--until", "tidy", "--step", "9999", "--screenshot", picture});
  EXPECT_EQ(late.status, 2);
  EXPECT_THAT(late.errors, HasSubstr("no step 9999"));
  EXPECT_FALSE(std::filesystem::exists(picture));
}

}  // namespace
}  // namespace lowerdeck::test
