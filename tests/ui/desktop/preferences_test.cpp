#include <QSplitter>

#include "core/base/files.h"
#include "tests/ui/steps_fixture.h"
#include "ui/shell/desktop/recent_menu.h"
#include "ui/shell/desktop/window_memory.h"

namespace lowerdeck::test {
namespace {

using testing::ElementsAre;

// Files of version 1 must stay readable, so the fixture never changes.
QString copyOfFirstSettings(const ScratchFolder& folder) {
  std::filesystem::copy_file(LOWERDECK_SOURCE_DIR "/tests/ui/desktop/settings_v1.ini",
                             folder / "settings.ini");
  return (folder / "settings.ini").c_str();
}

TEST_F(StepsTest, SettingsOfVersion1GiveTheLayoutAndTheRecentFiles) {
  const QString path = copyOfFirstSettings(scratch_);
  MainWindow window(document_);

  new WindowMemory(window, document_, path);
  window.show();
  ASSERT_TRUE(QTest::qWaitForWindowExposed(&window));

  EXPECT_EQ(window.size(), QSize(1300, 720));
  EXPECT_THAT(window.columnsIn(Workspace::Steps)->sizes(), ElementsAre(400, 598, 300));
  EXPECT_EQ(readPreferences(path).theme, theme::Choice::Dark);
  EXPECT_THAT(readPreferences(path).recentFiles,
              ElementsAre("/models/second.recipe.json", "/models/a, b/first.onnx"));
}

TEST_F(StepsTest, OpenedFilesAndDraggedColumnsAreRemembered) {
  const QString path = (scratch_ / "settings.ini").c_str();
  new WindowMemory(window_, document_, path);
  openBlock();
  open(writeModel("R&D.onnx", kBlockModel));
  EXPECT_TRUE(window_.recentMenu().actions()[0]->text().startsWith("&1  R&&D.onnx"));

  window_.recentMenu().actions()[1]->trigger();
  settle();
  QSplitter& columns = *window_.columnsIn(Workspace::Steps);
  const QPoint handle = columns.handle(1)->geometry().center();
  drag(columns, handle, handle + QPoint(50, 0));
  window_.close();

  const Preferences stored = readPreferences(path);
  EXPECT_THAT(stored.recentFiles,
              ElementsAre((scratch_ / "block.onnx").c_str(), (scratch_ / "R&D.onnx").c_str()));
  EXPECT_EQ(stored.columns["steps"], columns.sizes());
}

TEST(Preferences, NonsenseGivesDefaultsAndALaterVersionIsLeftAlone) {
  const ScratchFolder scratch;
  must(writeFileAtomically(scratch / "odd.ini", "theme=plaid\n[columns]\nsteps=1, x, -3\n\x01"));
  const Preferences odd = readPreferences((scratch / "odd.ini").c_str());
  EXPECT_EQ(odd.theme, theme::Choice::System);
  EXPECT_TRUE(odd.columns["steps"].isEmpty());

  const std::string later = "[General]\ntheme=dark\nversion=2\n";
  must(writeFileAtomically(scratch / "later.ini", later));
  changePreferences((scratch / "later.ini").c_str(), [](Preferences& p) { p.addRecentFile("a"); });
  EXPECT_EQ(must(readFile(scratch / "later.ini")), later);
}

TEST(Preferences, AScreenshotNeitherReadsNorWritesThem) {
  const ScratchFolder scratch;
  const std::string dark = "[General]\ntheme=dark\nversion=1\n";
  std::filesystem::create_directory(scratch / "Lowerdeck");
  must(writeFileAtomically(scratch / "Lowerdeck/settings.ini", dark));
  must(writeFileAtomically(scratch / "m.onnx", onnxBytesFromText(kBlockModel)));
  const auto lightnessWith = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {scratch / "m.onnx", "--screenshot", scratch / "w.png"});
    const QByteArray own = qgetenv("XDG_CONFIG_HOME");
    qputenv("XDG_CONFIG_HOME", (scratch / "").c_str());
    EXPECT_EQ(runProgram("lowerdeck", arguments).status, 0);
    qputenv("XDG_CONFIG_HOME", own);
    return QImage((scratch / "w.png").c_str()).pixelColor(1, 1).lightness();
  };

  EXPECT_GT(lightnessWith({}), 200);
  EXPECT_LT(lightnessWith({"--theme", "dark"}), 60);
  EXPECT_EQ(must(readFile(scratch / "Lowerdeck/settings.ini")), dark);
}

}  // namespace
}  // namespace lowerdeck::test
