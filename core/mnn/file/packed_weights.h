#pragma once

#include <mnn_generated.h>

#include "core/graph/value.h"

// A convolution's weights in the table `quanParameter`: float16, or codes of 2 to 8 bits.
namespace lowerdeck::mnn {

// `shape` has -1 for the one axis that takes up the rest. The result has only a type and a
// constant.
Result<Value> unpackWeights(const schema::IDSTQuanT& packed, Shape shape);

// The shape with its -1 filled in, for so many weights.
Result<Shape> weightShapeFor(int64_t count, Shape shape);

// Null for weights that must be written as float32.
std::unique_ptr<schema::IDSTQuanT> packWeights(const Value& weights);

}  // namespace lowerdeck::mnn
