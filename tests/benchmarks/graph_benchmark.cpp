// The measurements behind graph_view.py. Each prints one JSON object.
//
//   graph_benchmark layout MODEL   the source graph's boxes and edges, their drawing, and its time
//   graph_benchmark window MODEL   the slowest frames of a real window that shows the model

#include <malloc.h>

#include <QApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <algorithm>
#include <ctime>

#include "core/project/model_file.h"
#include "ui/canvas/graph_panes.h"
#include "ui/panels/steps/steps_workspace.h"
#include "ui/shell/main_window.h"
#include "ui/theme/theme.h"

namespace lowerdeck {
namespace {

// Of this thread, so that a busy machine does not count.
template <class Work>
double millisecondsOf(Work work) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
  };
  const double start = now();
  work();
  return now() - start;
}

double medianOf(std::vector<double> times) {
  std::ranges::sort(times);
  return times.at(times.size() / 2);
}

Result<QJsonObject> measureLayout(const std::filesystem::path& model) {
  const Scene scene = TRY(buildScene(Timeline(TRY(openModel(model))), 0, 0, {}));
  const drawing::History history = historyOf(scene);
  const drawing::Diagram& diagram = history.diagram;
  drawing::Drawing drawing;
  std::vector<double> times(15);
  for (double& time : times) {
    // As for a first layout. Otherwise only small graphs would reuse the last run's pages.
    drawing = {};
    malloc_trim(0);
    time = millisecondsOf([&] { drawing = layOutHistory(history); });
  }

  QJsonArray boxes;
  for (const drawing::Box& box : diagram.boxes) {
    boxes.append(QJsonArray{box.width, box.height, box.labelWidth});
  }
  QJsonArray edges;
  for (const drawing::Edge& edge : diagram.edges) edges.append(QJsonArray{edge.from, edge.to});
  QJsonArray routes;
  for (const drawing::Route& route : drawing.routes) {
    QJsonArray points;
    for (const drawing::Point point : route.points) points.append(QJsonArray{point.x, point.y});
    routes.append(points);
  }
  return QJsonObject{
      {"boxes", boxes}, {"edges", edges}, {"routes", routes}, {"seconds", medianOf(times) / 1e3}};
}

class WindowRun {
 public:
  Result<QJsonObject> measure(const std::filesystem::path& model) {
    window_.resize(1440, 900);
    window_.show();
    document_.open(model);
    waitUntil([this] { return (panes_.hasGraph() && !document_.isConverting()) || isAtRest(); });
    while (document_.jobs().progress()) document_.jobs().cancel();  // The step checks.
    waitUntil([this] { return isAtRest(); });
    const Timeline& timeline = document_.timeline();
    if (timeline.stepCount() == 0) return fail("{} has no steps.", model.string());

    QJsonObject figures;
    figures["source"] = slowestFrameAt(Cursor::atSource());
    figures["step"] = slowestFrameAt(Cursor::atStep(timeline.stepCount() / 2));
    panes_.camera().fit();
    figures["all"] = slowestFrameAt(Cursor::between(0, timeline.stepCount()));
    panes_.setColorBy(ColorBy::OutputSize);
    figures["colored"] = slowestFrameAt(document_.cursor());
    return figures;
  }

 private:
  template <class Condition>
  static void waitUntil(Condition holds) {
    while (!holds()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }

  bool isAtRest() const { return document_.isIdle() && !panes_.isMoving(); }

  // The median of a few frames of the panes, at the worst of all zooms from the whole graph in.
  double slowestFrameAt(Cursor cursor) {
    document_.setCursor(cursor);
    waitUntil([this] { return isAtRest(); });
    QApplication::processEvents();
    CHECK(panes_.hasGraph());
    Camera& camera = panes_.camera();
    double slowest = 0;
    for (camera.fit(); camera.zoom() < 2; camera.zoomBy(1.3)) {
      std::vector<double> times(5);
      for (double& time : times) {
        camera.panBy({0, 3});
        time = millisecondsOf([this] { panes_.repaint(); });
      }
      slowest = std::max(slowest, medianOf(times));
    }
    return slowest;
  }

  Document document_;
  MainWindow window_{document_};
  GraphPanes& panes_ = window_.steps().panes();
};

Result<QJsonObject> measure(const QStringList& arguments) {
  if (arguments.size() == 3 && arguments[1] == "layout") {
    return measureLayout(arguments[2].toStdString());
  }
  if (arguments.size() == 3 && arguments[1] == "window") {
    return WindowRun().measure(arguments[2].toStdString());
  }
  return fail("Usage: graph_benchmark layout|window MODEL");
}

}  // namespace
}  // namespace lowerdeck

int main(int argc, char** argv) {
  const QApplication application(argc, argv);
  lowerdeck::theme::apply();
  const auto figures = lowerdeck::measure(QApplication::arguments());
  if (!figures) {
    fmt::print(stderr, "{}\n", figures.error().message);
    return 1;
  }
  fmt::print("{}\n", QJsonDocument(*figures).toJson(QJsonDocument::Compact).constData());
}
