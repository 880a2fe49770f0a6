#pragma once

#include <map>
#include <set>

#include "core/mnn/ops/operator.h"

// A file of full int8 looks like a float one whose tensors have scales. These are the rules by
// which the runtime decides what runs in int8.
namespace lowerdeck::mnn {

// By the index of a tensor.
using TensorScales = std::map<int32_t, QuantParams>;

// Those that the file gives, and those that spread from them to tensors that have none.
Result<TensorScales> scalesOf(
    const std::vector<std::unique_ptr<schema::TensorDescribeT>>& described,
    const std::vector<std::unique_ptr<schema::OpT>>& ops);

// `inputs` has the scales of its float inputs, or nulls. A convolution needs packed weights too.
bool runsInInt8(const Operator& op, const std::vector<const QuantParams*>& inputs,
                const QuantParams& output);

// Whether its output gets the scale of its input.
bool passesScaleOn(OpType type);

}  // namespace lowerdeck::mnn
