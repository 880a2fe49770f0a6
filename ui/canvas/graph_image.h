#pragma once

#include <QString>

#include "core/rewrite/timeline.h"

namespace lowerdeck {

// Writes the whole of graphAt(state) as a PNG. A very large graph is scaled down to fit.
Result<void> saveGraphImage(const Timeline& timeline, int64_t state, const QString& path);

}  // namespace lowerdeck
