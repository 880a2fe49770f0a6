#pragma once

#include <QString>
#include <QStringList>

#include "ui/canvas/scene/coloring.h"
#include "ui/canvas/scene/scene_request.h"

namespace lowerdeck {

struct Conversion;

// A whole graph, or two states side by side.
struct GraphPicture {
  SceneRequest scene;  // Its first and last states are the ones drawn.
  QStringList titles;  // Of the two sides of a pair.
  ColorBy colorBy = ColorBy::Operator;
  NodeNotes notes;
};

// Writes an SVG, a PNG or a PDF, as the name ends. A graph that is too tall goes on in further
// columns of the PNG or pages of the PDF; a PNG is scaled down to 100 million pixels. It may run on
// any thread.
Result<void> saveGraphPicture(const GraphPicture& picture, const QString& path, const Task& task);

// The whole graph after so many steps, in the usual colours. A pair has the one before the last
// step too.
GraphPicture pictureAfter(int64_t steps, const std::shared_ptr<const Conversion>& conversion,
                          bool pair = false);

}  // namespace lowerdeck
