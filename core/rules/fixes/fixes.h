#pragma once

#include <span>
#include <string>
#include <vector>

#include <set>
#include "core/quant/calibration.h"
#include "core/quant/scheme_request.h"
#include "core/rewrite/rewriter.h"

// Carries out a recipe's fixes. Each function adds a note for a named layer that its fix left
// alone.
namespace lowerdeck {

// The fixes that change the float graph. It comes before Quantize, and only if there are some.
inline constexpr PassInfo kFixPass{
    "fix", "Fixes", "Fixes",
    "Prepares the float model so that it loses less when it is quantized."};

using FixNotes = std::vector<std::string>;

void splitOutputs(Rewriter& rewriter, std::span<const Fix> fixes, FixNotes& notes);

struct Equalized {
  ValueIds values;              // Those that were scaled or added.
  std::vector<double> factors;  // All that were applied, which tells two results apart.
  std::set<NodeId> floatMuls;   // They were added, and must stay float.
};
// `request` and `calibration` are of the rewriter's graph.
Result<Equalized> equalize(Rewriter& rewriter, std::span<const Fix> fixes,
                           const SchemeRequest& request, const Calibration& calibration,
                           FixNotes& notes);

// What the other fixes ask of the Quantize pass. The rest is of the timeline's result.
FixRequest fixRequestFor(const Timeline& timeline, std::span<const Fix> fixes,
                         const SchemeRequest& request, const Calibration& calibration,
                         const ValueIds& equalized, const Skips& skips, FixNotes& notes);

// "equalize does nothing at 'conv1': ..."
std::string idleFixNote(FixKind kind, const std::string& layer, std::string_view reason);
inline constexpr std::string_view kNoSuchLayer = "No node has that name or came from one that had.";

}  // namespace lowerdeck
