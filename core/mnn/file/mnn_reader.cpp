#include "core/mnn/file/mnn_reader.h"

#include "core/mnn/file/scope_reader.h"

namespace lowerdeck::mnn {

Result<Graph> parseMnn(const SharedBytes& file, const std::filesystem::path& path) {
  if (file.bytes.empty()) return fail("the file is empty.");
  if (file.bytes.size() >= FLATBUFFERS_MAX_BUFFER_SIZE)
    return fail("an MNN model has less than 2 GB.");
  const auto* start = reinterpret_cast<const uint8_t*>(file.bytes.data());
  flatbuffers::Verifier verifier(start, file.bytes.size(), {.max_tables = 1U << 24});
  // The format has no identifier to tell it by.
  if (!schema::VerifyNetBuffer(verifier) || !schema::GetNet(start)->oplists())
    return fail("this is not an MNN model, or it is damaged or cut short.");
  const schema::Net& net = *schema::GetNet(start);

  FileReading reading{net, ExternalData(path)};
  ScopeReader main(reading, net.tensorName());
  TRY(main.read(net.oplists(), net.extraTensorDescribe()));
  std::vector<int32_t> outputs;
  for (flatbuffers::uoffset_t i = 0; net.outputName() && i < net.outputName()->size(); ++i) {
    outputs.push_back(TRY(main.indexOf(net.outputName()->Get(i)->str()).context("outputs")));
  }
  for (const int32_t index : outputs.empty() ? main.unreadTensors() : outputs)
    TRY(main.addOutput(index).context("outputs"));

  GraphParts parts = std::move(main.parts());
  if (parts.outputs.empty()) return fail("the model has no output.");
  parts.ids = reading.ids;
  const std::string version =
      net.extraInfo() ? flatbuffers::GetString(net.extraInfo()->version()) : "";
  parts.info.format = ModelFormat::Mnn;
  parts.info.producer = version.empty() ? "" : "MNN " + version;
  parts.info.name = flatbuffers::GetString(net.bizCode());
  parts.info.dataFiles = reading.external.files();
  parts.info.file = file;
  Graph graph(std::move(parts));
  TRY(validate(graph));
  return graph;
}

Result<Graph> readMnn(const std::filesystem::path& path) {
  return parseMnn(TRY(snapshotFile(path)), path).context("{}", path.string());
}

}  // namespace lowerdeck::mnn
