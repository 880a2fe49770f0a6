#include <QComboBox>
#include <QContextMenuEvent>
#include <QDrag>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QPixmapCache>
#include <QPointer>
#include <QThreadPool>
#include <QTimer>
#include <cstdlib>
#include <map>
#include <random>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "tests/ui/faults/small_models.h"
#include "tests/ui/faults/window_survey.h"
#include "ui/models/step_navigation.h"
#include "ui/panels/steps/scrubber.h"
#include "ui/theme/scheme.h"
#include "ui/theme/section_header.h"

namespace lowerdeck::test {
namespace {

// 0 where the allocator does not tell.
int64_t heapBytesInUse() {
#ifdef __GLIBC__
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<int64_t>(heap.uordblks + heap.hblkhd);
#else
  return 0;
#endif
}

// It waits for no job between its actions, so the seed fixes the dice but not all that they meet.
// Another seed: --gtest_random_seed=N.
class RandomUserTest : public StepsTest {
 protected:
  RandomUserTest() {
    files_ = {writeSmallClassifier(scratch_, "apple"), writeSmallClassifier(scratch_, "pear"),
              writeModel("plum.onnx", R"(
                g (float[N,K] plum_x, bool plum_c) => (float[N,K] plum_y) {
                  plum_y = If(plum_c) <
                    then_branch = a () => (float[N,K] plum_a) { plum_a = Tanh(plum_x) },
                    else_branch = b () => (float[N,K] plum_b) { plum_b = Sinh(plum_x) }>
                })"),
              scratch_ / "quince.tflite", scratch_ / "missing.onnx"};
    open(writeSmallClassifier(scratch_, "quince"));
    document_.exportTo(scratch_ / "quince.tflite");
    settle();
    QObject::connect(&document_, &Document::conversionChanged, &window_,
                     [this] { conversions_.emplace_back(document_.conversion()); });
  }
  ~RandomUserTest() override { theme::choose(theme::Choice::Light); }

  void act() {
    // A click on a button with a menu, or a drag of selected text, does not return by itself.
    QTimer insideLoop;
    insideLoop.callOnTimeout([this] {
      QDrag::cancel();
      answerPopup();
    });
    insideLoop.start(10);
    if (QApplication::activePopupWidget()) {
      answerPopup();
    } else if (&front() != &window_) {
      answerDialog(front());
    } else {
      useWindow();
    }
    QApplication::processEvents();
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  }

  void comeToRest() {
    closeAllAbove(window_);
    QAction* play = commandNamed("Play");
    if (play && play->isChecked()) play->trigger();
    settle();
    closeAllAbove(window_);  // A job may have ended in a message.
  }

  // Nothing on show speaks of another model, or waits for a job that is over.
  void expectNoStaleText() {
    const QString own = document_.recipe().model.stem().c_str();
    for (const ShownText& text : textsIn(window_)) {
      const std::string where = (text.place + ": " + text.read).toStdString();
      for (const QString word : {"apple", "pear", "plum", "quince"})
        EXPECT_FALSE(word != own && text.read.contains(word + '_')) << where;
      for (const char* word : {"Loading…", "Drawing…", "Converting…", "Checking…", "Comparing…"})
        EXPECT_FALSE(text.read.contains(word)) << where;
    }
  }

  void expectStepsFollowTheCursor() {
    const Cursor& cursor = document_.cursor();
    EXPECT_EQ(find<Scrubber>().value(), cursor.after);
    if (cursor.kind == Cursor::Kind::Step) {
      EXPECT_THAT(visibleText(), testing::HasSubstr(fmt::format("step {} of {}", cursor.after,
                                                                document_.timeline().stepCount())));
    }
    const PaneContent& shown = after().content();
    ASSERT_NE(shown.frame, nullptr);
    EXPECT_EQ(shown.frame->before(), cursor.before);
    EXPECT_EQ(shown.frame->after(), cursor.after);
    const Node* selected = document_.graphAfter().findNode(document_.selection());
    if (selected && !commandNamed("Model Summary")->isChecked()) {
      EXPECT_EQ(window_.findChild<SectionHeader*>("inspectedNode")->title().toStdString(),
                selected->name);
    }
  }

  void expectNoStalePanel() {
    comeToRest();
    expectNoStaleText();
    QThreadPool::globalInstance()->waitForDone();
    for (const auto& kept : conversions_) {
      if (const auto conversion = kept.lock()) {
        EXPECT_EQ(conversion->recipe.model, document_.recipe().model) << "is still in memory";
      }
    }
    if (window_.workspace() == Workspace::Steps) expectStepsFollowTheCursor();
  }

  struct Footprint {
    std::map<std::string, int> objects;  // By class.
    int64_t conversions = 0;
    int64_t bytes = 0;
  };

  // Always of the same model, seen in the same way.
  Footprint footprint() {
    comeToRest();
    window_.showNormal();
    window_.resize(1280, 720);
    window_.showWorkspace(Workspace::Steps);
    open(writeSmallClassifier(scratch_, "apple"));  // Another recipe may have been saved there.
    goTo(Cursor::atStep(pass("fuse").begin));
    for (const Workspace workspace :
         {Workspace::Compare, Workspace::Quantization, Workspace::Steps}) {
      window_.showWorkspace(workspace);
      comeToRest();
    }
    QThreadPool::globalInstance()->waitForDone();
    QPixmapCache::clear();
    // A menu that is filled as it opens keeps the entries of its last opening.
    QList<QPointer<QMenu>> menus;
    for (QMenu* menu : window_.findChildren<QMenu*>()) menus << menu;
    for (const QPointer<QMenu>& menu : menus) {
      if (menu) commandsIn(*menu);
    }
    std::erase_if(conversions_, [](const auto& conversion) { return conversion.expired(); });
    Footprint footprint{.conversions = std::ssize(conversions_), .bytes = heapBytesInUse()};
    for (const QObject* object : window_.findChildren<QObject*>())
      ++footprint.objects[object->metaObject()->className()];
    footprint.objects["windows"] = static_cast<int>(QApplication::topLevelWidgets().size());
    return footprint;
  }

 private:
  int64_t below(int64_t count) { return static_cast<int64_t>(dice_() % count); }
  template <class List>
  auto anyOf(const List& list) {
    CHECK(!list.empty());
    return list[below(std::ssize(list))];
  }
  QPoint anyPointIn(const QWidget& widget) {
    return {static_cast<int>(below(widget.width())), static_cast<int>(below(widget.height()))};
  }

  QAction* commandNamed(const QString& name) {
    for (QAction* command : commandsOfWindow(window_)) {
      if (command->iconText() == name) return command;
    }
    return nullptr;
  }

  void answerPopup() {
    QWidget* popup = QApplication::activePopupWidget();
    if (!popup) return;
    const QList<QAction*> commands = commandsIn(*popup);
    popup->close();
    if (!commands.isEmpty()) anyOf(commands)->trigger();
  }

  // No file dialog is accepted, since it could write anywhere.
  void answerDialog(QWidget& dialog) {
    if (qobject_cast<QFileDialog*>(&dialog) || below(4) == 0) return closeAllAbove(window_);
    useAnyControl(dialog);
  }

  void useAnyControl(QWidget& window) {
    QList<QWidget*> controls = window.findChildren<QWidget*>();
    controls.removeIf([](const QWidget* widget) {
      return widget->visibleRegion().isEmpty() || !widget->isEnabled() ||
             widget->focusPolicy() == Qt::NoFocus;
    });
    if (controls.isEmpty()) return;
    QWidget& control = *anyOf(controls);
    if (auto* button = qobject_cast<QAbstractButton*>(&control)) return button->click();
    if (auto* field = qobject_cast<QLineEdit*>(&control)) {
      field->selectAll();
      return QTest::keyClicks(field,
                              anyOf(std::array{"conv", "0", "-1", "2.5", "1,2", "::2", " "}));
    }
    if (qobject_cast<QComboBox*>(&control))
      return QTest::keyClick(&control, anyOf(std::array{Qt::Key_Up, Qt::Key_Down}));
    useFreely(control);
  }

  void useFreely(QWidget& control) {
    constexpr std::array kKeys{Qt::Key_Up,    Qt::Key_Down,     Qt::Key_Left,     Qt::Key_Right,
                               Qt::Key_Space, Qt::Key_PageDown, Qt::Key_Backspace};
    const QPoint point = anyPointIn(control);
    switch (below(5)) {
      case 0:
        return clickAt(control, point);
      case 1:
        return drag(control, point, anyPointIn(control));
      case 2:
        return turnWheelAt(control, point, static_cast<int>(below(7)) - 3);
      case 3: {
        QContextMenuEvent menu(QContextMenuEvent::Mouse, point, control.mapToGlobal(point));
        if (qobject_cast<GraphCanvas*>(&control)) QApplication::sendEvent(&control, &menu);
        return;
      }
      default:
        return QTest::keyClick(&control, anyOf(kKeys),
                               below(3) ? Qt::NoModifier : Qt::ShiftModifier);
    }
  }

  void useWindow() {
    const int64_t roll = below(100);
    const int64_t states = document_.timeline().stepCount() + 1;
    if (roll < 25) return anyOf(commandsOfWindow(window_))->trigger();
    if (roll < 60) return useAnyControl(window_);
    if (roll < 68) return window_.showWorkspace(static_cast<Workspace>(below(3)));
    if (roll < 78) return selectAnyNode();
    if (roll < 84) return document_.setCursor(cursorEndingAt(below(states)));
    if (roll < 88) return document_.setCursor(Cursor::between(below(states), below(states)));
    if (roll < 91) return changePrecision();
    if (roll < 94) return document_.undo();
    if (roll < 96) return document_.redo();
    if (roll < 97) return document_.jobs().cancel();
    document_.open(anyOf(files_));
  }

  void selectAnyNode() {
    const std::vector<const Node*> nodes = document_.graphAfter().nodes();  // Tidy can leave none.
    document_.select(nodes.empty() ? NodeId::None : anyOf(nodes)->id);
  }

  void changePrecision() {
    Recipe recipe = document_.recipe();
    recipe.quantize = anyOf(std::array{Precision::Float, Precision::Int8, Precision::Int16});
    document_.setRecipe(recipe);
  }

  std::mt19937 dice_{static_cast<uint32_t>(GTEST_FLAG_GET(random_seed))};
  std::vector<std::filesystem::path> files_;
  std::vector<std::weak_ptr<const Conversion>> conversions_;
};

TEST_F(RandomUserTest, TwoThousandActionsLeaveNoStalePanelAndNoGarbage) {
  constexpr int kActions = 2000;
  constexpr int kBetweenLooks = 50;
  Footprint warm;
  for (int count = 1; count <= kActions && !HasFailure(); ++count) {
    SCOPED_TRACE(fmt::format("after {} actions", count));
    act();
    if (count % kBetweenLooks == 0) expectNoStalePanel();
    // By then, fonts and styles have filled most of their caches.
    if (count == kActions / 2) warm = footprint();
  }
  ASSERT_FALSE(HasFailure());

  const Footprint last = footprint();
  int grown = 0;
  std::string classes;
  for (const auto& [name, count] : last.objects) {
    grown += count - warm.objects[name];
    if (count != warm.objects[name])
      classes += fmt::format("{} {:+}, ", name, count - warm.objects[name]);
  }
  RecordProperty("growth", fmt::format("{}{} bytes", classes, last.bytes - warm.bytes));
  EXPECT_LE(last.conversions, 3);  // Of the open model: its source, its float passes and all of it.
  EXPECT_LE(grown, 20) << classes;  // Some widgets make their parts on first use.
  EXPECT_LE(last.bytes, warm.bytes + (4 << 20));
}

}  // namespace
}  // namespace lowerdeck::test
