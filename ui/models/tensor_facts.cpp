#include "ui/models/tensor_facts.h"

#include "ui/theme/text.h"

namespace lowerdeck {

Facts tensorFactsOf(const TensorSlice& slice, const TensorProfile& profile) {
  const Summary& summary = profile.summary;
  Facts facts{{"shape", qText(shapeText(slice.elements.shape()))},
              {"type", qText(nameOf(slice.elements.element()))}};
  if (summary.finite > 0) {
    facts.push_back({"min", numberText(summary.min)});
    facts.push_back({"max", numberText(summary.max)});
    facts.push_back({"mean", numberText(summary.mean())});
    facts.push_back({"deviation", numberText(profile.deviation), "The standard deviation"});
    facts.push_back({"zeros", integerText(profile.zeros)});
  }
  if (summary.notFinite > 0) facts.push_back({"not finite", integerText(summary.notFinite)});
  if (slice.quant && (slice.quant->perChannel() || slice.quant->inBlocks())) {
    facts.push_back({"scales", integerText(std::ssize(slice.quant->scales))});
  } else if (slice.quant) {
    facts.push_back({"scale", numberText(slice.quant->scale())});
    facts.push_back({"zero point", integerText(slice.quant->zeroPoint())});
  }
  return facts;
}

Facts changeFactsOf(const TensorSlice& after, const TensorChange& change) {
  if (change.changed == 0) return {{"changed values", "none"}};
  return {
      {"changed values", integerText(change.changed) + " of " + integerText(after.elements.size())},
      {"largest change", numberText(change.difference.largest)},
      {"SQNR", decibelText(change.difference.sqnrDb()), "The values before, over the change"}};
}

}  // namespace lowerdeck
