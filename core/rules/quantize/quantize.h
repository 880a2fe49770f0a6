#pragma once

#include "core/quant/calibration.h"
#include "core/rewrite/rewriter.h"
#include "core/rules/options.h"

// The Quantize pass, in two parts for one Rewriter: quantize(), and then quantizePorts() for
// IoType::Quantized. Either may be left out. The caller calls Rewriter::finish().
namespace lowerdeck {

// Whether a lowered graph has a float operator that int8 could replace. If not, quantize() would
// make no step, and needs no samples.
bool needsCalibration(const Graph& graph, Target target);

// Makes the rewriter's graph int8, one node per step. `calibration` is of that graph. Inputs and
// outputs stay float. What must stay float is declined with the reason.
Result<void> quantize(Rewriter& rewriter, const Calibration& calibration, Target target);

// Removes the QUANTIZE after each float input and the DEQUANTIZE before each float output, so that
// the model takes and gives codes. A port that has none stays as it is.
Result<void> quantizePorts(Rewriter& rewriter);

}  // namespace lowerdeck
