#pragma once

#include <string>
#include <vector>

#include "core/advise/fixes/fix_effect.h"
#include "core/project/export.h"
#include "core/samples/arrays/npy.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {

// Converts small models with one input of 1×4×6×6 to int8, on seeded samples.
class Patient : public testing::Test {
 protected:
  Patient() {
    write("calibration.npy", seededFloats({24, 4, 6, 6}, 1, -1, 1));
    write("test.npy", seededFloats({16, 4, 6, 6}, 2, -1, 1));
  }

  void write(const std::string& name, const Tensor& samples) {
    must(writeFileAtomically(folder_ / name, must(writeNpy(samples))));
  }

  // `body` leads from u, whose channel 0 is 40 times as wide as the others, to a, and a last layer
  // weighs that channel as much less.
  static Graph unevenModel(const std::string& body) {
    return liftOnnxText(R"(
      g (float[1,4,6,6] x, float[4,4,3,3] w_first, float[4] w_bias, float[4,1,3,3] w_deep,
         float[4,4,1,1] w_side, float[5,4,1,1] w_last) => (float[1,5,?,?] y)
        <float[4,1,1,1] up = {40, 1, 1, 1}, float[1,4,1,1] down = {0.025, 1, 1, 1},
         float zero = {0}, float six = {6}> {
        wide = Mul(w_first, up)
        u = Conv<pads = [1, 1, 1, 1]>(x, wide, w_bias)
        )" + body + R"(
        narrow = Mul(w_last, down)
        y = Conv(a, narrow)
      })");
  }

  Recipe recipeWith(std::vector<Fix> fixes, Precision precision = Precision::Int8) const {
    return {.model = folder_ / "model.onnx",
            .passes = {.ioLayout = IoLayout::Source},
            .quantize = precision,
            .fixes = std::move(fixes),
            .repair = Repair::None,
            .calibration = folder_ / "calibration.npy",
            .samples = folder_ / "test.npy"};
  }

  static std::string bytesOf(const Conversion& conversion) {
    return must(exportBytes(conversion, ModelFormat::Tflite));
  }

  static double gainOf(const FixEffect& effect) {
    return effect.after.sqnrDb - effect.before.sqnrDb;
  }

  ScratchFolder folder_;
};

}  // namespace lowerdeck::test
