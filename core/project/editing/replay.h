#pragma once

#include "core/project/conversion.h"
#include "core/rewrite/rewriter.h"

// Where a conversion carries out its recipe's edits.
namespace lowerdeck {

inline constexpr PassInfo kScalesPass{"set-scales", "Set scales", "Scales",
                                      "Sets the scales that your edits give."};

// Begins a conversion. The edits that `earlier` began with too are taken from it.
Result<void> applySourceEdits(Conversion& conversion, const Conversion* earlier, const Task& task);

// For an entry of the recipe that names nothing: a blocker, or a note if the recipe skips those.
void reportUnmatched(Conversion& conversion, const std::string& sentence);

Skips skipsOf(const Recipe& recipe);

// Appends the next float pass from `earlier`, if running it would give the same steps.
bool takeOverPass(Conversion& conversion, const Conversion* earlier, const PassInfo& pass);

// Ends a stage of a conversion: sets the scales unless it awaits quantization, and reports
// each edit that found nothing or was refused.
void concludeEdits(Conversion& conversion);

// Whether the edits of both give the float passes the same numbers to work on.
bool editFloatsAlike(const Recipe& first, const Recipe& second);

// An edit leaves a batch free, and no option fixes an input. The passes would set it to 1, so a
// float .onnx is then written without them.
bool keepsFreeBatch(const Conversion& conversion);

// "Edit 3 (Bypass node 'x') ...": why it was not applied. Empty if it was, or is pending.
std::string reportOf(const Conversion& conversion, size_t index);

}  // namespace lowerdeck
