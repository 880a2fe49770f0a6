#pragma once

#include <string>

#include "core/rewrite/timeline.h"

// How an edit names a tensor of the quantized model.
namespace lowerdeck {

// The tensor of the timeline's result that has this name, or else the first that holds the codes of
// a tensor that had it.
Result<ValueId> findQuantizedTensor(const Timeline& timeline, const std::string& name);

// A name that finds the tensor: that of the source's tensor that it stands for, where that does.
std::string quantizedTensorName(const Timeline& timeline, ValueId value);

}  // namespace lowerdeck
