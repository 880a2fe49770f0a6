#include "ui/canvas/painting/graph_image.h"

#include <QBuffer>
#include <QFileInfo>
#include <QImage>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>
#include <QThreadPool>
#include <algorithm>
#include <cmath>
#include <future>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/project/conversion.h"
#include "ui/canvas/painting/sheet.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

constexpr double kLongestSide = 32'000;  // QPainter draws no further than 32,767.
constexpr double kMostPixels = 100e6;
constexpr double kLongestPage = 14'000;  // Points. Readers of PDF stop at 14,400.
constexpr double kSvgStripHeight = 8000;
constexpr int kQuickPngQuality = 60;

// `place` readies the painter for the strip with this index.
Result<void> paintStrips(QPainter& painter, const Sheet& sheet, const std::vector<QRectF>& strips,
                         double zoom, const Task& task, const std::function<void(int)>& place) {
  for (int i = 0; i < std::ssize(strips); ++i) {
    TRY(task.report("Exporting the graph", i, std::ssize(strips)));
    place(i);
    sheet.paint(painter, strips[i], zoom);
  }
  return {};
}

Result<void> writePng(const Sheet& sheet, QIODevice& file, const Task& task) {
  const QSizeF size = sheet.bounds().size();
  const double zoom = std::min(
      {1.0, kLongestSide / size.width(), std::sqrt(kMostPixels / (size.width() * size.height()))});
  // Once it needs columns, there are enough to make the picture about square.
  const double height = size.height() * zoom <= kLongestSide
                            ? size.height() + 1
                            : std::sqrt(size.width() * size.height());
  const std::vector<QRectF> strips = sheet.strips(height);
  const QSizeF whole(size.width() * static_cast<double>(strips.size()), height);
  QImage image((whole * zoom).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
  if (image.isNull()) return fail("There is not enough memory for the picture.");
  image.fill(theme::kPanel());
  QPainter painter(&image);
  TRY(paintStrips(painter, sheet, strips, zoom, task, [&](int i) {
    painter.setTransform(
        QTransform::fromScale(zoom, zoom).translate(i * size.width(), -strips[i].top()));
  }));
  painter.end();
  CHECK(image.save(&file, "PNG", kQuickPngQuality));
  return {};
}

Result<void> writePdf(const Sheet& sheet, QIODevice& file, const Task& task) {
  const double width = sheet.bounds().width();
  const double scale = std::min(0.75, kLongestPage / width);
  const std::vector<QRectF> strips = sheet.strips(kLongestPage / scale);
  QPdfWriter writer(&file);
  writer.setCreator("Lowerdeck");
  writer.setResolution(72);
  const auto setPage = [&](int i) {
    const QPageSize size(strips[i].size() * scale, QPageSize::Point, {}, QPageSize::ExactMatch);
    writer.setPageLayout(QPageLayout(size, QPageLayout::Portrait, {}));
  };
  setPage(0);
  QPainter painter(&writer);
  return paintStrips(painter, sheet, strips, 1, task, [&](int i) {
    if (i > 0) {
      setPage(i);
      writer.newPage();
    }
    painter.setTransform(QTransform::fromScale(scale, scale).translate(0, -strips[i].top()));
    painter.fillRect(strips[i].adjusted(0, 0, 2, 2), theme::kPanel());
  });
}

// A whole file that shows some of the sheet's strips.
Result<std::string> svgOf(const Sheet& sheet, std::span<const QRectF> strips, const Task& task) {
  QBuffer svg;
  QSvgGenerator generator;
  generator.setOutputDevice(&svg);
  generator.setTitle("Graph");
  generator.setDescription("Drawn by Lowerdeck");
  generator.setResolution(96);
  generator.setSize(sheet.bounds().size().toSize());
  generator.setViewBox(sheet.bounds());
  QPainter painter(&generator);
  if (strips.front().top() == sheet.bounds().top())
    painter.fillRect(sheet.bounds(), theme::kPanel());
  TRY(paintStrips(painter, sheet, {strips.begin(), strips.end()}, 1, task, [](int) {}));
  painter.end();
  // Qt names one font, and a viewer without it would take one with serifs.
  const QByteArray family = "font-family=\"" + theme::bodyFont().family().toUtf8();
  svg.buffer().replace(family + '"', family + ", sans-serif\"");
  return printableText(svg.buffer().toStdString(), "\n");
}

// Pieces are painted side by side. The first gives the file's head, and the last its end.
Result<void> writeSvg(const Sheet& sheet, QIODevice& file, const Task& task) {
  constexpr int64_t kStripsPerPiece = 4;
  const std::vector<QRectF> strips = sheet.strips(kSvgStripHeight);
  const int64_t pieces = (std::ssize(strips) + kStripsPerPiece - 1) / kStripsPerPiece;
  std::vector<std::packaged_task<Result<std::string>()>> painters;
  QThreadPool pool;  // Its threads end here, and so before Qt's fonts, which they hold.
  if (task.threads > 0) pool.setMaxThreadCount(task.threads);
  std::vector<std::future<Result<std::string>>> painted;
  painters.reserve(pieces);
  painted.reserve(pieces);
  for (int64_t piece = 0; piece < pieces; ++piece) {
    const std::span rest = std::span(strips).subspan(piece * kStripsPerPiece);
    auto& painter = painters.emplace_back([&, rest] {
      return svgOf(sheet, rest.first(std::min(std::ssize(rest), kStripsPerPiece)), task.quiet());
    });
    painted.push_back(painter.get_future());
    pool.start([&painter] { painter(); });
  }
  for (int64_t piece = 0; piece < pieces; ++piece) {
    TRY(task.report("Exporting the graph", piece, pieces));
    std::string svg = TRY(painted[piece].get());
    if (piece + 1 < pieces) svg.erase(svg.rfind("</svg>"));
    if (piece > 0) svg.erase(0, svg.find("<g "));
    file.write(svg.data(), std::ssize(svg));
  }
  return {};
}

Result<Sheet> sheetOf(const GraphPicture& picture, const Task& task) {
  const SceneRequest& request = picture.scene;
  const std::shared_ptr<const Scene> scene = TRY(drawScene(request, task));
  const auto frame = std::make_shared<const Frame>(scene, request.begin, request.end);
  const auto overlay = std::make_shared<const Overlay>(*scene, picture.colorBy, picture.notes,
                                                       std::vector<NodeId>());
  std::vector<PaneContent> panes{{frame, request.begin, {}, overlay}};
  if (!picture.titles.isEmpty()) panes.push_back({frame, request.end, {}, overlay});
  return Sheet(std::move(panes), picture.titles);
}

}  // namespace

Result<void> saveGraphPicture(const GraphPicture& picture, const QString& path, const Task& task) {
  const QString format = QFileInfo(path).suffix().toLower();
  const auto write = format == "svg"   ? writeSvg
                     : format == "png" ? writePng
                     : format == "pdf" ? writePdf
                                       : nullptr;
  if (!write) return fail("{}: the name must end in .svg, .png or .pdf.", path.toStdString());
  const Sheet sheet = TRY(sheetOf(picture, task));
  QBuffer file;
  CHECK(file.open(QIODevice::WriteOnly));
  TRY(write(sheet, file, task));
  TRY(task.report("Exporting the graph"));
  return writeFileAtomically(path.toStdString(),
                             {file.data().constData(), static_cast<size_t>(file.size())});
}

GraphPicture pictureAfter(int64_t steps, const std::shared_ptr<const Conversion>& conversion,
                          bool pair) {
  const int64_t first = pair ? std::max<int64_t>(steps - 1, 0) : steps;
  GraphPicture picture{.scene = {{conversion, &conversion->timeline}, first, steps, true}};
  if (pair) picture.titles = {"Before", steps > 0 ? "After" : "Source"};
  for (const Blocker& blocker : conversion->blockers)
    picture.notes.blockers[blocker.node] = QString::fromStdString(blocker.message());
  return picture;
}

}  // namespace lowerdeck
