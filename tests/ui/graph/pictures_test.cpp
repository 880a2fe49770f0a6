#include <QImage>
#include <QXmlStreamReader>

#include "core/base/files.h"
#include "tests/ui/graph/graph_fixture.h"
#include "ui/theme/text.h"

namespace lowerdeck::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::vector<std::string> textsInSvg(const std::filesystem::path& path) {
  QXmlStreamReader xml(QByteArray::fromStdString(must(readFile(path))));
  std::vector<std::string> texts;
  while (!xml.atEnd()) {
    if (xml.readNext() == QXmlStreamReader::StartElement && xml.name() == u"text") {
      texts.push_back(xml.readElementText().toStdString());
    }
  }
  EXPECT_FALSE(xml.hasError()) << xml.errorString().toStdString();
  return texts;
}

// Rows of 90 pixels.
std::shared_ptr<const Timeline> chainOf(int count) {
  std::string text = fmt::format("g (float[2] v0) => (float[2] v{}) {{\n", count);
  for (int i = 0; i < count; ++i) text += fmt::format("v{} = Abs(v{})\n", i + 1, i);
  return std::make_shared<const Timeline>(liftOnnxText(text + "}"));
}

TEST_F(GraphTest, TheMenuExportsThePairAsSvg) {
  openBlock();
  goTo(Cursor::atStep(pass("fuse").begin));

  panes().graphActions().exportActions().back()->trigger();
  answerFileDialog(scratch_ / "pair.svg");
  settle();

  const std::vector<std::string> texts = textsInSvg(scratch_ / "pair.svg");
  EXPECT_THAT(texts, testing::IsSupersetOf({"Before", "After", "− Scale"}));
  EXPECT_THAT(texts, Contains("∆ Conv").Times(2));
  EXPECT_THAT(texts, Contains("Add").Times(2));
}

TEST(GraphPicture, ALongSvgHasEachNodeOnceWhateverTheThreads) {
  const ScratchFolder scratch;
  const GraphPicture picture{{.timeline = chainOf(900), .endsOnly = true}};
  for (const int threads : {1, 3}) {
    const std::filesystem::path path = scratch / fmt::format("{}.svg", threads);
    must(saveGraphPicture(picture, qText(path.string()), {.threads = threads}));
  }

  EXPECT_THAT(textsInSvg(scratch / "3.svg"), Contains("Abs").Times(900));
  EXPECT_EQ(must(readFile(scratch / "1.svg")), must(readFile(scratch / "3.svg")));
}

TEST(GraphPicture, MarkupInANameStaysText) {
  const ScratchFolder scratch;
  const auto timeline = std::make_shared<const Timeline>(liftOnnxText(R"(
    g (float[2] x) => (float[2] y) {
      "<b>&</b>" = Abs(x)
      y = Neg("<b>&</b>")
    })"));

  must(saveGraphPicture({{timeline}}, qText((scratch / "g.svg").string()), {}));

  EXPECT_THAT(textsInSvg(scratch / "g.svg"), Contains("<b>&</b>"));
  EXPECT_THAT(errorOf(saveGraphPicture({{timeline}}, "g.jpg", {})),
              HasSubstr(".svg, .png or .pdf"));
}

TEST(GraphPicture, ATallGraphIsWholeInEveryFormat) {
  const ScratchFolder scratch;
  const GraphPicture picture{.scene = {chainOf(500)}};

  for (const char* name : {"g.svg", "g.png", "g.pdf"}) {
    must(saveGraphPicture(picture, qText((scratch / name).string()), {}));
  }

  EXPECT_THAT(textsInSvg(scratch / "g.svg"), Contains("Abs").Times(500));
  // At full size, in columns.
  const QSize size = QImage(qText((scratch / "g.png").string())).size();
  EXPECT_GE(size.width() * size.height(), 500 * 90 * 176);
  EXPECT_LT(size.height(), 2 * size.width());
  // 45,000 pixels are 33,750 points, and a page has 14,000.
  EXPECT_THAT(must(readFile(scratch / "g.pdf")), HasSubstr("/Count 3"));
}

TEST(GraphPicture, ACancelledExportWritesNothing) {
  const ScratchFolder scratch;
  std::stop_source stop;
  const Task task{stop.get_token(), [&](std::string_view stage, int64_t, int64_t) {
                    if (stage == "Exporting the graph") stop.request_stop();
                  }};

  EXPECT_FALSE(
      saveGraphPicture({.scene = {chainOf(3)}}, qText((scratch / "g.pdf").string()), task));

  EXPECT_FALSE(std::filesystem::exists(scratch / "g.pdf"));
}

}  // namespace
}  // namespace lowerdeck::test
