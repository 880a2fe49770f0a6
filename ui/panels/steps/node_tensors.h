#pragma once

#include <vector>

#include "ui/panels/steps/inspected_node.h"
#include "ui/panels/tensor/tensor_subject.h"

namespace lowerdeck {

// What a node reads and gives, under the names that the inspector has for them. Each comes with
// what stood in its place before the cursor, if that was another tensor.
std::vector<TensorSubject> tensorsOf(const InspectedNode& inspected);

}  // namespace lowerdeck
