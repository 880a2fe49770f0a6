#pragma once

#include <QString>

class QFontMetrics;

namespace lowerdeck {

// A name that fits the width. Of a path such as "mobilenet_v2/conv2d_7/Conv2D" it keeps the parts
// that tell it from its neighbours: "…/conv2d_7". Any other text loses its middle.
QString elidedName(const QString& name, const QFontMetrics& metrics, int width);

}  // namespace lowerdeck
