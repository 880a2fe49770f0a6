#pragma once

#include "core/kernels/rounding.h"
#include "core/quant/fitting/fitted_layer.h"
#include "core/quant/scheme_request.h"
#include "core/rewrite/rewriter.h"

namespace lowerdeck {

class SampleSet;

// Rounds the weights anew or corrects the bias of each layer that `request` asks it for, one step
// each and in execution order, so that each makes up for the error of those before it. The
// rewriter's graph is `floatGraph`, quantized, with float inputs.
Result<FittedLayers> refitLayers(Rewriter& rewriter, const Graph& floatGraph,
                                 const SchemeRequest& request, const SampleSet& samples,
                                 Rounding rounding);

// Makes the same steps from what that gave.
void repeatFits(Rewriter& rewriter, const Graph& floatGraph, const FittedLayers& fits);

}  // namespace lowerdeck
