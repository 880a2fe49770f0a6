#pragma once

#include "core/tensor/inspection/tensor_profile.h"
#include "ui/models/node_facts.h"

namespace lowerdeck {

Facts tensorFactsOf(const TensorSlice& slice, const TensorProfile& profile);
Facts changeFactsOf(const TensorSlice& after, const TensorChange& change);

}  // namespace lowerdeck
