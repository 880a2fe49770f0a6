#pragma once

#include <string>
#include "core/tflite/file/tensor_reader.h"
#include "core/tflite/ops/opaque.h"

namespace lowerdeck {

// What a well-known custom operator computes. Null for any other, and for damaged options.
// `output` is the shape that the file gives its first output.
decltype(tfl::Opaque::meaning) customMeaningOf(const std::string& type,
                                               const schema::Operator& record, const Shape& output);

}  // namespace lowerdeck
