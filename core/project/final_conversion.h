#pragma once

#include "core/project/conversion.h"

namespace lowerdeck {

// As convert(), for a conversion that is only to be exported. Where all ranges are min-max, its
// calibration has no histograms, which take much of the time.
Result<Conversion> convertForExport(const Graph& source, const Recipe& recipe, const Task& task);

}  // namespace lowerdeck
