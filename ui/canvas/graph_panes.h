#pragma once

#include <QWidget>
#include <memory>

#include "ui/canvas/camera.h"
#include "ui/canvas/frame.h"
#include "ui/state/document.h"

namespace lowerdeck {

class GraphCanvas;
class Minimap;
class SectionHeader;

// The graph before and after the cursor, side by side on one camera; or the source alone.
class GraphPanes : public QWidget {
  Q_OBJECT

 public:
  explicit GraphPanes(Document& document, QWidget* parent = nullptr);

  Camera& camera() { return camera_; }
  // Points the camera at what the cursor changes.
  void showChange() { aim(Camera::Motion::Glide); }

 private:
  struct Pane {
    SectionHeader* header;
    GraphCanvas* canvas;
    QWidget* widget;
  };

  // The stretch of a timeline that a scene is for. All conversions of a model share their source.
  struct Stretch {
    std::shared_ptr<const Conversion> conversion;  // Null for the source.
    int64_t begin = 0;
    int64_t end = 0;

    bool operator==(const Stretch&) const = default;
  };

  Pane makePane(const QString& title);
  Stretch stretchAtCursor() const;
  void forgetModel();
  void followCursor();
  void startDrawing();
  void showFrame(bool sceneIsNew);
  void fillPanes();
  void followSelection();
  void followResize();
  void aim(Camera::Motion motion);
  bool aimAtSelection(Camera::Motion motion);

  Document& document_;
  Camera camera_;
  Pane before_;
  Pane after_;
  QWidget* divider_;
  Minimap* minimap_;

  std::optional<Stretch> stretch_;
  std::shared_ptr<const Scene> scene_;  // Of stretch_; null while it is being drawn.
  std::shared_ptr<const Frame> frame_;  // The old one stays until then.
  JobRunner::Lane lane_;
};

}  // namespace lowerdeck
