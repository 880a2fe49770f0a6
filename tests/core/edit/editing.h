#pragma once

#include "core/project/editing/checked_edit.h"
#include "tests/support/graphs.h"

namespace lowerdeck::test {

using Floats = std::vector<float>;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

// y = 2 * relu(x + [1, -1]) and low = -(x + [1, -1]), so x = [2, -3] gives [6, 0] and [-3, 4].
inline const std::string kForkModel = R"(
  g (float[1,2] x) => (float[1,2] y, float[1,2] low) <float[2] shift = {1, -1}, float two = {2}> {
    sum = Add(x, shift)
    relu = Relu(sum)
    y = Mul(relu, two)
    low = Neg(sum)
  })";
inline const Floats kForkInput{2, -3};

// Two filters of one weight each, 1 and -2, on a row of four.
inline const std::string kFilterModel = R"(
  g (float[1,1,1,4] x) => (float[1,2,1,4] y) <float[2,1,1,1] w = {1, -2}, float[2] b = {0, 0.5}> {
    conv = Conv(x, w, b)
    y = Relu(conv)
  })";

// A model and a recipe, to which edits are added as the window adds them.
class Editing {
 public:
  explicit Editing(const Graph& source, const Recipe& recipe = {})
      : conversion_(must(convert(source, recipe, {}))) {}
  explicit Editing(const std::string& text, const Recipe& recipe = {})
      : Editing(liftOnnxText(text), recipe) {}

  // Gives how far the outputs moved.
  StepCheck add(const Edit& edit) {
    const CheckedEdits checked = must(check(edit));
    conversion_ = must(convert(conversion_.timeline.source(), checked.recipe, {}));
    return checked.effect;
  }
  std::string refusalOf(const Edit& edit) const { return errorOf(check(edit)); }

  const Conversion& conversion() const { return conversion_; }
  const Recipe& recipe() const { return conversion_.recipe; }
  const Graph& edited() const { return conversion_.timeline.edited(); }
  const Graph& result() const { return conversion_.timeline.result(); }

 private:
  Result<CheckedEdits> check(const Edit& edit) const {
    return checkEdits(conversion_, recipe(), {&edit, 1}, {});
  }

  Conversion conversion_;
};

inline std::vector<std::string> portNames(const std::vector<Port>& ports) {
  std::vector<std::string> names;
  names.reserve(ports.size());
  for (const Port& port : ports) names.push_back(port.name);
  return names;
}

}  // namespace lowerdeck::test
