#pragma once

#include <QMenu>

#include "tests/ui/steps_fixture.h"
#include "ui/canvas/graph_actions.h"
#include "ui/panels/steps/steps_workspace.h"

namespace lowerdeck::test {

// Two blocks of two layers each. A node is named after its output.
inline const std::string kScopedModel = R"(
  g (float[1,2,4,4] x, float[3,2,1,1] w_a, float[3,3,3,3] w_b, float[3,3,1,1] w_c) => (float[1,3,4,4] y) {
    "stem/conv" = Conv(x, w_a)
    "stem/relu" = Relu("stem/conv")
    "body/first/conv" = Conv<pads = [1, 1, 1, 1]>("stem/relu", w_b)
    "body/first/relu" = Relu("body/first/conv")
    "body/second" = Conv("body/first/relu", w_c)
    "body/sum" = Add("body/second", "stem/relu")
    y = Sigmoid("body/sum")
  })";

inline const std::string kNestedIfModel = R"(
  g (float[2] x, bool c, bool d) => (float[2] y) {
    y = If(c) <
      then_branch = a () => (float[2] inner) {
        inner = If(d) <
          then_branch = aa () => (float[2] deep) { deep = Tanh(x) },
          else_branch = ab () => (float[2] deeper) { deeper = Exp(x) }>
      },
      else_branch = b () => (float[2] twice) {
        once = Neg(x)
        twice = Abs(once)
      }>
  })";

class GraphTest : public StepsTest {
 protected:
  void openScoped() { open(writeModel("scoped.onnx", kScopedModel)); }
  GraphPanes& panes() { return window_.steps().panes(); }

  void pressInGraph(const QKeySequence& keys) {
    after().setFocus();
    press(keys);
    settleView();
  }

  // Of the cards that a pane draws, from top to bottom.
  static std::vector<std::string> titlesIn(const GraphCanvas& canvas) {
    const PaneContent& content = canvas.content();
    std::vector<int> items = content.frame->itemsIn(content.frame->bounds(), content.state);
    std::erase_if(items, [&](int item) { return content.cardOf(item).isPort; });
    std::ranges::sort(items, {}, [&](int item) { return content.frame->placeOf(item).top(); });
    std::vector<std::string> titles;
    titles.reserve(items.size());
    for (const int item : items) titles.push_back(content.cardOf(item).title.toStdString());
    return titles;
  }

  int itemNamed(const std::string& name) {
    return after().content().frame->itemOf(sourceNode(name)).value();
  }
};

}  // namespace lowerdeck::test
