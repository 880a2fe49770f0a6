#include "core/project/model_file.h"

#include "core/formats/onnx/onnx_reader.h"
#include "core/formats/samples/extension.h"
#include "core/formats/tflite/tflite_reader.h"

namespace lowerdeck {

Result<ModelFormat> formatOf(const std::filesystem::path& path) {
  if (extensionOf(path) == ".onnx") return ModelFormat::Onnx;
  if (extensionOf(path) == ".tflite") return ModelFormat::Tflite;
  return fail("{}: a model's name ends in .onnx or .tflite.", path.string());
}

Result<Graph> openModel(const std::filesystem::path& path) {
  return TRY(formatOf(path)) == ModelFormat::Onnx ? readOnnx(path) : readTflite(path);
}

}  // namespace lowerdeck
