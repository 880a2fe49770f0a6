#include "core/tflite/file/tflite_reader.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/graph/limits.h"
#include "core/tflite/file/source_file.h"
#include "core/tflite/file/subgraph_reader.h"
#include "core/tflite/file/tensor_types.h"

namespace lowerdeck {
namespace {

Result<const schema::Model*> verifiedModel(const SharedBytes& file) {
  const auto* start = reinterpret_cast<const uint8_t*>(file.bytes.data());
  if (file.bytes.empty()) return fail("the file is empty.");
  if (file.bytes.size() < 8 || !schema::ModelBufferHasIdentifier(start)) {
    return fail("this is not a TFLite model: it lacks the identifier TFL3.");
  }
  flatbuffers::Verifier verifier = verifierOf(file.text());
  if (!schema::VerifyModelBuffer(verifier)) return fail("the model is damaged or cut short.");
  const schema::Model* model = schema::GetModel(start);
  if (model->version() != 3) {
    return fail("the format's version is {}; expected 3.", model->version());
  }
  if (!model->subgraphs() || model->subgraphs()->empty()) return fail("the model has no graph.");
  if (const auto* operators = model->subgraphs()->Get(0)->operators()) {
    TRY(checkNodeCount(operators->size()));
  }
  return model;
}

// A free batch alone does not count: the shapes that are stored then hold for the stored batch.
void decideOnFreeSizes(TfliteReading& reading, const schema::SubGraph& main,
                       const ModelView& view) {
  const auto tensors = elementsOf<const schema::Tensor*>(main.tensors());
  bool hasFreeBatch = false;
  for (const int32_t index : elementsOf<int32_t>(main.inputs())) {
    if (index < 0 || index >= std::ssize(tensors)) continue;
    const Shape signature = elementsOf<int64_t>(tensors[index]->shape_signature());
    hasFreeBatch |= !isStatic(signature);
    reading.hasFreeInputs |=
        !isStatic(signature) && (view.keepsFreeBatch || !isStatic(withSize(signature, 0, 1)));
  }
  const auto sizesByData = [](const schema::OperatorCode* code) {
    using enum schema::BuiltinOperator;
    return std::ranges::count(
               std::array{WHERE, WHILE, UNIQUE, NON_MAX_SUPPRESSION_V4, NON_MAX_SUPPRESSION_V5},
               operatorIn(*code)) > 0;
  };
  reading.isFixed =
      hasFreeBatch && !reading.hasFreeInputs &&
      std::ranges::none_of(elementsOf<const schema::OperatorCode*>(reading.model.operator_codes()),
                           sizesByData);
}

Result<Graph> graphOf(const schema::Model& model, const SharedBytes& file, const ModelView& view,
                      const std::string& whyOpaque) {
  const uint32_t index = TRY(subgraphOf(model, view.signature));
  const schema::SubGraph& main = *model.subgraphs()->Get(index);
  TfliteReading reading{.model = model, .file = file, .whyOpaque = whyOpaque};
  decideOnFreeSizes(reading, main, view);
  TRY(readMainSubgraph(reading, index));
  ModelInfo& info = reading.parts.info = {.format = ModelFormat::Tflite,
                                          .name = flatbuffers::GetString(main.name()),
                                          .producer = flatbuffers::GetString(model.description()),
                                          .file = file,
                                          .view = view};
  for (const auto* entry : elementsOf<const schema::Metadata*>(model.metadata()))
    info.metadata.push_back({"metadata", flatbuffers::GetString(entry->name())});
  for (const auto* entry : elementsOf<const schema::SignatureDef*>(model.signature_defs())) {
    info.metadata.push_back({entry->subgraph_index() == index ? "signature" : "other signature",
                             flatbuffers::GetString(entry->signature_key())});
  }
  Graph graph(std::move(reading.parts));
  TRY(validate(graph));
  return graph;
}

}  // namespace

Result<Graph> parseTflite(const SharedBytes& model, const ModelView& view) {
  const schema::Model& verified = *TRY(verifiedModel(model));
  Result<Graph> whole = graphOf(verified, model, view, "");
  // A file whose subgraphs or variables cannot be followed still opens, and says why.
  return whole ? whole
               : graphOf(verified, model, view,
                         "Lowerdeck cannot follow it: " + whole.error().message);
}

Result<Graph> readTflite(const std::filesystem::path& path) {
  return parseTflite(TRY(snapshotFile(path))).context("{}", path.string());
}

}  // namespace lowerdeck
