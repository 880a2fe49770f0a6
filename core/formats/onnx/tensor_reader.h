#pragma once

#include <filesystem>
#include <map>

#include "core/ops/onnx/proto.h"

namespace lowerdeck {

// Reads a model's tensors wherever their data is: in the message, in the model's own file, or in a
// file beside it.
class OnnxTensorReader {
 public:
  OnnxTensorReader(SharedBytes model, std::filesystem::path folder)
      : model_(std::move(model)), folder_(std::move(folder)) {}

  // Parses the model without copying its large tensors: these become references into the model's
  // bytes, which read() resolves.
  Result<onnx::ModelProto> parseModel() const;

  Result<Constant> read(const onnx::TensorProto& proto);
  Result<Constant> read(const onnx::SparseTensorProto& proto);

 private:
  Result<SharedBytes> externalBytes(const onnx::TensorProto& proto);

  SharedBytes model_;
  std::filesystem::path folder_;
  std::map<std::string, SharedBytes> files_;  // By location.
};

}  // namespace lowerdeck
