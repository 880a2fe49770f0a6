#pragma once

#include <QMenu>

#include "core/edit/edit.h"
#include "tests/ui/steps_fixture.h"

namespace lowerdeck::test {

// A residual block with two outputs.
inline const std::string kEditedModel = R"(
  g (float[1,3,4,4] x, float[3,3,3,3] w_a, float[3] w_bias, float[3,3,1,1] w_b)
    => (float[1,3,4,4] y, float[1,3,2,2] pooled) {
    conv = Conv<pads = [1, 1, 1, 1]>(x, w_a, w_bias)
    relu = Relu(conv)
    mix = Conv(relu, w_b)
    sum = Add(mix, relu)
    y = Sigmoid(sum)
    pooled = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(sum)
  })";

enum class SourceKind { Onnx, OnnxToInt8, FloatTflite, Int8Tflite };

// Writes kEditedModel into the folder as that kind of source, and gives the model or its recipe.
std::filesystem::path writeEditedModel(const ScratchFolder& folder, SourceKind kind);

// The .tflite and the .onnx that a conversion exports, or the reasons why it does not.
std::string exportsOf(const Conversion& conversion);

class EditTest : public StepsTest {
 protected:
  void openSource(SourceKind kind = SourceKind::Onnx);

  // These two open a context menu in the graph of the source.
  void rightClickNode(const std::string& name);
  void rightClickPort(const QString& name);
  void rightClick(QWidget& widget, QPoint position);
  void doubleClickRow(QAbstractItemView& view, const QString& text);
  // Clicks the entry of the open menu that starts like this.
  void pick(const QString& entry);
  void pickInMenu(const QString& title, const QString& entry);

  // Walks to a node of the source with the keyboard alone.
  void findNode(const QString& name);
  // Types into whatever has the focus.
  void typeText(const QString& text);

  // Once the work is done the recipe has this one edit, which has changed the exports. Undo gives
  // the original bytes back and redo the edited ones. It is left undone.
  void expectUndoable(const Edit& edit);

  std::string original_;
};

}  // namespace lowerdeck::test
