#pragma once

#include "core/quant/calibration.h"
#include "core/quant/scheme_request.h"
#include "core/rewrite/rewriter.h"
#include "core/rules/options.h"
#include "core/samples/sample_source.h"

// The Quantize pass, in two parts for one Rewriter: quantize(), and then quantizePorts() for
// IoType::Quantized. Either may be left out. The caller calls Rewriter::finish().
namespace lowerdeck {

// Whether the request gives any float operator of a lowered graph integer activations. If not,
// quantize() reads nothing of its calibration.
bool needsCalibration(const Graph& graph, const SchemeRequest& request);

// Quantizes the rewriter's graph, one node per step. `calibration` and `request` are of that graph.
// Inputs and outputs stay float. What must stay float is declined with the reason. Gives a note for
// each way in which layers got something other than what was asked for. `refit` is called when
// all nodes are quantized and still are the operators that they were.
Result<std::vector<std::string>> quantize(Rewriter& rewriter, const Calibration& calibration,
                                          SchemeRequest request,
                                          const std::function<Result<void>()>& refit = {});

// Removes the QUANTIZE after each float input and the DEQUANTIZE before each float output, so that
// the model takes and gives codes. A port that has none stays as it is.
// An output that is fed back gets the type of its input, so that its bytes can be copied there.
Result<void> quantizePorts(Rewriter& rewriter, const StatePairs& states = {});

// After that, for IoType::UInt8.
void makePortsUnsigned(Rewriter& rewriter);

}  // namespace lowerdeck
