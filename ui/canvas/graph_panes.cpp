#include "ui/canvas/graph_panes.h"

#include <QBoxLayout>

#include "core/base/text.h"
#include "ui/canvas/framing.h"
#include "ui/canvas/graph_canvas.h"
#include "ui/canvas/minimap.h"
#include "ui/theme/divider.h"
#include "ui/theme/section_header.h"
#include "ui/theme/text.h"

namespace lowerdeck {

GraphPanes::GraphPanes(Document& document, QWidget* parent)
    : QWidget(parent),
      document_(document),
      before_(makePane("Before")),
      after_(makePane("After")),
      divider_(dividerOf(Qt::Vertical)),
      minimap_(new Minimap(camera_, after_.canvas)),
      lane_(document.jobs()) {
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins({});
  row->setSpacing(0);
  row->addWidget(before_.widget, 1);
  row->addWidget(divider_);
  row->addWidget(after_.widget, 1);
  auto* corner = new QVBoxLayout(after_.canvas);
  corner->addWidget(minimap_, 0, Qt::AlignRight | Qt::AlignBottom);
  setFocusProxy(after_.canvas);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);

  connect(after_.canvas, &GraphCanvas::resized, this, &GraphPanes::followResize);
  connect(&document, &Document::opened, this, &GraphPanes::forgetModel);
  connect(&document, &Document::conversionChanged, this, &GraphPanes::followCursor);
  connect(&document, &Document::cursorChanged, this, &GraphPanes::followCursor);
  connect(&document, &Document::selectionChanged, this, &GraphPanes::followSelection);
  forgetModel();
  followCursor();
}

GraphPanes::Pane GraphPanes::makePane(const QString& title) {
  auto* header = new SectionHeader(title);
  auto* canvas = new GraphCanvas(camera_);
  canvas->setAccessibleName("Graph " + title.toLower());
  canvas->setPlaceholder("Open a model to see its graph.");
  connect(canvas, &GraphCanvas::picked, &document_, &Document::select);
  QWidget* widget = stackOf({header, canvas});
  widget->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Expanding);
  return {header, canvas, widget};
}

void GraphPanes::forgetModel() {
  stretch_.reset();
  scene_ = nullptr;
  frame_ = nullptr;
  camera_.resetZoom();
  before_.canvas->setContent({});
  after_.canvas->setContent({});
  minimap_->setContent({});
}

GraphPanes::Stretch GraphPanes::stretchAtCursor() const {
  const Cursor& cursor = document_.cursor();
  if (cursor.kind == Cursor::Kind::Source) return {};
  if (cursor.kind != Cursor::Kind::Step)
    return {document_.conversion(), cursor.before, cursor.after};
  const PassRecord& pass = document_.timeline().passOf(cursor.index);
  return {document_.conversion(), pass.begin, pass.end};
}

void GraphPanes::followCursor() {
  const bool paired = document_.cursor().kind != Cursor::Kind::Source;
  before_.widget->setVisible(paired);
  divider_->setVisible(paired);
  after_.header->setTitle(paired ? "After" : "Source");
  if (!document_.isOpen()) return;
  if (stretch_ != stretchAtCursor()) {
    startDrawing();
  } else if (scene_ && paired) {
    showFrame(/*sceneIsNew=*/false);
  }
}

void GraphPanes::startDrawing() {
  stretch_ = stretchAtCursor();
  scene_ = nullptr;
  for (const Pane& pane : {before_, after_}) {
    pane.header->setNote("Drawing…");
    pane.canvas->setPlaceholder("Drawing the graph…");
  }
  lane_.start(
      [conversion = document_.conversion(), stretch = *stretch_](const Task& task) {
        return buildScene(conversion->timeline, stretch.begin, stretch.end, task);
      },
      [this](Result<Scene> scene) {
        if (scene) {
          scene_ = std::make_shared<const Scene>(std::move(*scene));
          return showFrame(/*sceneIsNew=*/true);
        }
        forgetModel();
        for (const Pane& pane : {before_, after_}) {
          pane.header->setNote({});
          pane.canvas->setPlaceholder(qText(scene.error().message));
        }
      });
}

void GraphPanes::showFrame(bool sceneIsNew) {
  const Cursor& cursor = document_.cursor();
  const auto old =
      std::exchange(frame_, std::make_shared<const Frame>(scene_, cursor.before, cursor.after));
  camera_.setBounds(frame_->bounds());
  if (!sceneIsNew) {
    const double y = camera_.centre().y();
    camera_.shiftBy(frame_->carryOver(y, *old) - y);
  }
  fillPanes();
  aim(sceneIsNew ? Camera::Motion::Jump : Camera::Motion::Glide);
}

void GraphPanes::fillPanes() {
  const auto fill = [this](const Pane& pane, const Graph& graph, int64_t state) {
    PaneContent content{frame_, state};
    for (const NodeId node : document_.selectedIn(graph)) {
      content.selected.push_back(scene_->itemOfNode.at(node));
    }
    pane.canvas->setContent(std::move(content));
    pane.header->setNote(qText(countText(graph.nodeCount(), "node")));
  };
  fill(before_, document_.graphBefore(), frame_->before());
  fill(after_, document_.graphAfter(), frame_->after());
  minimap_->setContent(after_.canvas->content());
}

void GraphPanes::followSelection() {
  if (!scene_) return;
  fillPanes();
  aimAtSelection(isVisible() ? Camera::Motion::Glide : Camera::Motion::Jump);
}

void GraphPanes::followResize() {
  camera_.setPaneSize(after_.canvas->size());
  if (!camera_.isSteered()) aim(Camera::Motion::Jump);
}

bool GraphPanes::aimAtSelection(Camera::Motion motion) {
  std::vector<int> items = after_.canvas->content().selected;
  if (const auto item = frame_->itemOf(document_.selection())) items = {*item};
  if (items.empty()) return false;
  camera_.show(viewsOfItems(*frame_, items), motion);
  return true;
}

void GraphPanes::aim(Camera::Motion motion) {
  if (!scene_ || scene_->items.empty()) return;
  const Cursor& cursor = document_.cursor();
  const bool onStep = cursor.kind == Cursor::Kind::Step;
  if (!onStep && aimAtSelection(motion)) return;

  const NodeId focus = onStep ? document_.timeline().step(cursor.index).patch.focus : NodeId::None;
  camera_.show(viewsOfChange(*frame_, focus, camera_), motion);
}

}  // namespace lowerdeck
