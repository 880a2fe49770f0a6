#pragma once

#include <QImage>
#include <QWidget>

#include "core/measure/views/sample_view.h"

namespace lowerdeck {

// Pictures of one size with their boxes and captions, in as many columns as show them largest.
class PictureGrid : public QWidget {
  Q_OBJECT

 public:
  explicit PictureGrid(QWidget* parent = nullptr);

  void setPictures(std::vector<ViewPicture> pictures);
  const std::vector<ViewPicture>& pictures() const { return pictures_; }

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::vector<ViewPicture> pictures_;
  std::vector<QImage> images_;
};

}  // namespace lowerdeck
