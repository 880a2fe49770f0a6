// The measurements behind graph_view.py. Each prints one JSON object.
//
//   graph_benchmark layout MODEL   the source graph's boxes and edges, their drawing, and its time
//   graph_benchmark window MODEL   the times of a real window that opens the model and steps

#include <QApplication>
#include <QElapsedTimer>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <algorithm>
#include <ctime>
#include <random>

#include "core/project/model_file.h"
#include "ui/canvas/graph_canvas.h"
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
  const drawing::Diagram diagram = historyOf(scene).diagram;
  drawing::Drawing drawing;
  std::vector<double> times(15);
  for (double& time : times) time = millisecondsOf([&] { drawing = layOut(diagram); });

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
  return QJsonObject{{"boxes", boxes},
                     {"edges", edges},
                     {"routes", routes},
                     {"width", drawing.bounds.width()},
                     {"seconds", medianOf(times) / 1e3}};
}

class WindowRun {
 public:
  Result<QJsonObject> measure(const std::filesystem::path& model) {
    window_.resize(1440, 900);
    window_.show();
    QElapsedTimer clock;
    clock.start();
    document_.open(model);
    waitUntil([this] { return panes_.hasGraph() || document_.isIdle(); });
    if (!panes_.hasGraph()) return fail("{} could not be drawn.", model.string());
    QJsonObject figures{{"source", static_cast<double>(clock.elapsed()) / 1e3}};
    waitUntil([this] { return !document_.isConverting(); });
    figures["passes"] = static_cast<double>(clock.elapsed()) / 1e3;
    document_.jobs().cancel();  // The step checks.
    waitUntil([this] { return document_.isIdle(); });
    figures["drawn"] = static_cast<double>(clock.elapsed()) / 1e3;
    if (document_.timeline().stepCount() == 0) return fail("{} has no steps.", model.string());

    figures["steps"] = static_cast<double>(document_.timeline().stepCount());
    figures["frame"] = slowestFrame();
    timeSteps(figures);
    figures["frame"] = std::max(figures["frame"].toDouble(), slowestFrame());
    return figures;
  }

 private:
  template <class Condition>
  static void waitUntil(Condition holds) {
    while (!holds()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  }

  // From the request until the whole window has been painted.
  double timeToShow(int64_t step) {
    const double time = millisecondsOf([&] {
      document_.setCursor(Cursor::atStep(step));
      QApplication::processEvents();
      const Frame& frame = *panes_.findChild<GraphCanvas*>()->content().frame;
      CHECK(frame.before() == step);
    });
    waitUntil([this] { return !panes_.isMoving() && document_.isIdle(); });
    return time;
  }

  void timeSteps(QJsonObject& figures) {
    const int64_t last = document_.timeline().stepCount() - 1;
    std::mt19937 random(1);
    std::vector<double> jumps;
    std::vector<double> steps;
    panes_.camera().showActualSize();
    for (int i = 0; i < 20; ++i) {
      const int64_t step = std::uniform_int_distribution<int64_t>(0, last)(random);
      jumps.push_back(timeToShow(step));
      steps.push_back(timeToShow(std::min(step + 1, last)));
    }
    figures["jump"] = QJsonArray{medianOf(jumps), std::ranges::max(jumps)};
    figures["step"] = QJsonArray{medianOf(steps), std::ranges::max(steps)};
  }

  // The median of a few frames of the panes, at the worst of all zooms from the whole graph in.
  double slowestFrame() {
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
