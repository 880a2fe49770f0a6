#include <QContextMenuEvent>
#include <QHelpEvent>
#include <QMenu>
#include <QToolTip>
#include <QXmlStreamReader>
#include <set>

#include "tests/ui/faults/small_models.h"
#include "tests/ui/faults/window_survey.h"
#include "ui/panels/steps/scrubber.h"
#include "ui/panels/steps/steps_workspace.h"
#include "ui/plots/view_export.h"

namespace lowerdeck::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class OddNamesTest : public StepsTest {
 protected:
  // Wherever Qt is given a name, escaped or not, a user must read that name.
  void look(const std::vector<ShownText>& texts) {
    for (const ShownText& text : texts) {
      for (const QString& name : names_ + QStringList{"<i>m"}) {
        if (!text.given.contains(name) && !text.given.contains(name.toHtmlEscaped())) continue;
        places_.insert(text.place.toStdString());
        EXPECT_TRUE(text.read.contains(name)) << (text.place + ": " + text.given).toStdString();
      }
    }
  }
  void lookAround() {
    settle();
    waitUntil([this] { return !window_.steps().panes().isMoving(); });
    look(textsIn(window_));
  }

  void pointAt(QWidget& widget, QPoint point) {
    QHelpEvent help(QEvent::ToolTip, point, widget.mapToGlobal(point));
    QApplication::sendEvent(&widget, &help);
    look({toolTipText(widget.metaObject()->className(), QToolTip::text())});
    QToolTip::hideText();
  }

  void openOddModel() { open(writeSmallClassifier(scratch_ / "<i>m.onnx", names_)); }

  const QStringList names_{"<u>in", "<b>x</b>", "*/", "R&D", "=1+1", "%1 %2", "<s>out"};
  std::set<std::string> places_;
};

TEST_F(OddNamesTest, StayTextInEveryPanelAndTooltip) {
  openOddModel();
  lookAround();
  for (const Node* node : document_.timeline().source().nodes()) {
    goTo(Cursor::atSource());
    document_.select(node->id);
    lookAround();
    const QPoint centre = after().rectOf(node->id).center().toPoint();
    pointAt(after(), centre);
    QContextMenuEvent click(QContextMenuEvent::Mouse, centre, after().mapToGlobal(centre));
    QApplication::sendEvent(&after(), &click);
    ASSERT_NE(QApplication::activePopupWidget(), nullptr);
    look(textsIn(*QApplication::activePopupWidget()));
    closeAllAbove(window_);
  }
  document_.select(NodeId::None);
  for (int64_t step = 0; step < document_.timeline().stepCount(); ++step) {
    document_.setCursor(Cursor::atStep(step));
    look(textsIn(window_));
  }
  for (int x = 0; x < find<Scrubber>().width(); x += 20) pointAt(find<Scrubber>(), {x, 10});
  for (const Workspace workspace : {Workspace::Quantization, Workspace::Compare}) {
    window_.showWorkspace(workspace);
    for (const char* layer : {"<b>x</b>", "=1+1"}) {
      document_.select(sourceNode(layer));
      settle();
      look(textsIn(window_));
    }
  }

  EXPECT_THAT(places_, testing::IsSupersetOf({"lowerdeck::ElidedLabel ",
                                              "the tooltip of lowerdeck::GraphCanvas",
                                              "the tooltip of lowerdeck::Scrubber",
                                              "the tooltip of lowerdeck::TextTable Layers"}));
}

TEST_F(OddNamesTest, StayTextInEveryDialogAndMessage) {
  openOddModel();
  goTo(Cursor::atStep(pass("fuse").begin));
  document_.select(sourceNode("<b>x</b>"));
  for (QAction* command : commandsOfWindow(window_)) {
    if (!command->text().endsWith("…") || command->text().contains("xport")) continue;
    command->trigger();
    waitUntil([this] { return document_.isIdle(); });
    look(textsIn(window_));
    closeAllAbove(window_);
  }

  document_.open(scratch_ / "<b>x</b>.onnx");
  lookAround();
  EXPECT_THAT(visibleText(), HasSubstr("<b>x</b>.onnx"));
  click("OK");

  open(writeModel("blocked.onnx",
                  R"(
    <ir_version: 9, opset_import: ["" : 21, "acme" : 1]>
    g (float[2] x) => (float[2] "<b>x</b>") { "<b>x</b>" = acme.Mystery(x) })"));
  click("List all");
  lookAround();
  EXPECT_THAT(visibleText(), HasSubstr("<b>x</b>"));
}

TEST_F(OddNamesTest, StayTextInSvg) {
  openOddModel();
  must(window_.steps().saveGraph((scratch_ / "graph.svg").c_str()));

  QXmlStreamReader svg(QByteArray::fromStdString(must(readFile(scratch_ / "graph.svg"))));
  QString words;
  while (!svg.atEnd()) {
    if (svg.readNext() == QXmlStreamReader::Characters) words += svg.text();
  }
  EXPECT_FALSE(svg.hasError()) << svg.errorString().toStdString();
  for (const QString& name : {names_.front(), names_.back()})
    EXPECT_THAT(words.toStdString(), HasSubstr(name.toStdString()));
}

TEST_F(OddNamesTest, NoCsvFileHoldsAFormula) {
  openOddModel();
  std::string all;
  for (const Workspace workspace : {Workspace::Quantization, Workspace::Compare}) {
    window_.showWorkspace(workspace);
    document_.select(sourceNode("=1+1"));
    settle();
    for (QAction* action : exportActionsIn(window_)) {
      action->trigger();
      answerFileDialog(scratch_ / "view.csv");
      all += must(readFile(scratch_ / "view.csv"));
      std::filesystem::remove(scratch_ / "view.csv");
    }
  }

  EXPECT_THAT(all, HasSubstr("\"'=1+1\""));
  EXPECT_THAT(all, Not(testing::ContainsRegex("(^|[\n,])\"?=")));
}

}  // namespace
}  // namespace lowerdeck::test
