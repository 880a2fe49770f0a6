#pragma once

#include <map>

#include "core/mnn/ops/operator.h"

// The functions that ONNX has too, by its names.
namespace lowerdeck::mnn {

const std::map<schema::Unary, std::string>& onnxUnaries();
const std::map<schema::Binary, std::string>& onnxBinaries();
const std::map<schema::Reduction, std::string>& onnxReductions();

}  // namespace lowerdeck::mnn
