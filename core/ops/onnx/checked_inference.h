#pragma once

#include <onnx/defs/schema.h>

namespace lowerdeck {

// Runs the schema's inference function, after the checks that libonnx leaves out: it indexes and
// divides by some attributes as they come. Throws as libonnx does.
void inferChecked(const onnx::OpSchema& schema, onnx::InferenceContext& node);

}  // namespace lowerdeck
