#pragma once

#include "tests/ui/window_fixture.h"
#include "ui/canvas/graph_canvas.h"
#include "ui/canvas/graph_panes.h"
#include "ui/panels/steps/fact_table.h"
#include "ui/panels/steps/step_list.h"

namespace lowerdeck::test {

// A residual block. The first convolution takes in its normalization and its activation; the second
// cannot, because the sum reads its output too. The two filters' weights are 2 and -3, and the
// normalization multiplies them by 5 and by 1.
inline const std::string kBlockModel = R"(
  g (float[1,2,4,4] x, float[2,2,1,1] w_second) => (float[1,2,4,4] y)
    <float[2,2,1,1] w = {2, 0, 0, -3}, float[2] gamma = {5, 1}, float[2] zeros = {0, 0},
     float[2] ones = {1, 1}> {
    conv = Conv(x, w)
    norm = BatchNormalization<epsilon = 0.0>(conv, gamma, zeros, zeros, ones)
    relu = Relu(norm)
    shared = Conv(relu, w_second)
    late = Relu(shared)
    y = Add(late, shared)
  })";

class StepsTest : public WindowTest {
 protected:
  void openBlock() { open(writeModel("block.onnx", kBlockModel)); }

  // The camera's glide included.
  void settleView() {
    settle();
    waitUntil([this] { return !find<GraphPanes>().isMoving(); });
  }
  void goTo(const Cursor& cursor) {
    document_.setCursor(cursor);
    settleView();
  }
  const PassRecord& pass(std::string_view name) { return *document_.timeline().findPass(name); }
  NodeId sourceNode(const std::string& name) {
    return nodeNamed(document_.timeline().source(), name).id;
  }

  Camera& camera() { return find<GraphPanes>().camera(); }
  GraphCanvas& before() { return find<GraphCanvas>("Graph before"); }
  GraphCanvas& after() { return find<GraphCanvas>("Graph after"); }
  StepList& list() { return find<StepList>(); }

  void clickNode(GraphCanvas& canvas, NodeId node) {
    const QPoint centre = canvas.rectOf(node).center().toPoint();
    CHECK(!canvas.rectOf(node).isEmpty() && canvas.rect().contains(centre));
    canvas.setFocus();
    clickAt(canvas, centre);
    settleView();
  }

  // The first row below `parent` whose text starts like this.
  QModelIndex rowStarting(const QString& text, const QModelIndex& parent = {}) {
    return list()
        .model()
        ->match(list().model()->index(0, 0, parent), Qt::DisplayRole, text)
        .value(0);
  }
  QModelIndex clickListRow(const QString& text, const QModelIndex& parent = {}) {
    const QModelIndex row = rowStarting(text, parent);
    clickRow(list(), row);
    settleView();
    return row;
  }

  // The visible cells of each row, as "name | before | after".
  std::vector<std::string> rowsOf(const QString& tableName) {
    const auto& table = find<TextTable>(tableName);
    std::vector<std::string> rows;
    for (int row = 0; row < table.topLevelItemCount(); ++row) {
      QStringList cells;
      for (int column = 0; column < table.columnCount(); ++column) {
        if (!table.isColumnHidden(column)) cells << table.topLevelItem(row)->text(column);
      }
      rows.push_back(cells.join(" | ").toStdString());
    }
    return rows;
  }
};

}  // namespace lowerdeck::test
