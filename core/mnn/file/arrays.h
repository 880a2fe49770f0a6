#pragma once

#include <filesystem>
#include <map>

#include "core/base/byte_source.h"
#include "core/mnn/ops/operator.h"

// The arrays in an operator's table, which a graph holds as constants.
namespace lowerdeck::mnn {

// The files beside a model that hold its weights.
class ExternalData {
 public:
  // With an empty path there are none.
  explicit ExternalData(std::filesystem::path model) : model_(std::move(model)) {}

  // Fills the arrays of a table that has its contents elsewhere. `location` may be empty.
  Result<void> fill(schema::OpParameterUnion& parameters, const std::string& location);
  std::vector<std::filesystem::path> files() const;

 private:
  template <class... Arrays>
  Result<void> read(std::vector<int64_t>& external, const std::string& location, Arrays&... arrays);

  std::filesystem::path model_;
  std::map<std::filesystem::path, ByteSource> files_;
};

Result<Tensor> tensorOf(const schema::BlobT& blob);
schema::BlobT blobOf(const Value& constant, Format format);

// Takes the arrays out of the table. They follow `dataInputs` other inputs. Each has a role for a
// name, a type and a constant.
Result<std::vector<Value>> takeArrays(Operator& op, size_t dataInputs);

// Puts them back, and gives the positions of the inputs that the file still lists.
std::vector<size_t> putArrays(Operator& op, const Operands& inputs, const TensorType& output);

}  // namespace lowerdeck::mnn
