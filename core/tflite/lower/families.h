#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/rewrite/rule.h"
#include "core/tflite/lower/lowering.h"

namespace lowerdeck::lowering {

// How one operator is lowered. The texts are its row in docs/operators.md.
struct Route {
  std::string op;  // "onnx.Add", "nn.Conv"
  std::function<Outcome(Lowering&)> lower;
  std::string becomes;
  std::string limits;
  bool needsFixedShapes = false;
};

// The operators that one rule lowers.
struct Family {
  RuleInfo rule;
  std::vector<Route> routes;
};

Family activationFamily();
Family arithmeticFamily();
Family convolutionFamily();
Family controlFamily();
Family einsumFamily();
Family functionFamily();
Family indexingFamily();
Family logicFamily();
Family movementFamily();
Family normalizationFamily();
Family paddingFamily();
Family poolFamily();
Family productFamily();
Family rankingFamily();
Family reductionFamily();
Family resizeFamily();
Family scatterFamily();
Family sizeFamily();
Family transposedConvolutionFamily();

const std::vector<Family>& families();

// The ONNX operators that the earlier passes turn into those of the families. They have no `lower`.
const std::vector<Route>& earlierRoutes();

// Whether this pass or an earlier one knows what to do with the operator.
bool hasRoute(const Op& op);

}  // namespace lowerdeck::lowering
