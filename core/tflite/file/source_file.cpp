#include <algorithm>
#include <array>
#include <cstring>

#include "core/base/option_text.h"
#include "core/tflite/file/source_file.h"
#include "core/tflite/file/tensor_reader.h"

namespace lowerdeck {
namespace {

template <class Number>
Number numberAt(std::string_view bytes, size_t offset) {
  Number number{};
  bytes.copy(reinterpret_cast<char*>(&number), sizeof(number), offset);
  return number;
}

template <class Number>
void putNumber(std::string& bytes, size_t offset, Number number) {
  std::memcpy(&bytes.at(offset), &number, sizeof(number));
}

// Whether the table is known to hold numbers alone, and no offset to something outside it.
bool isSelfContained(schema::BuiltinOptions type, const flatbuffers::Table& table) {
  // The options of CONCAT_EMBEDDINGS, RESHAPE, SQUEEZE, VAR_HANDLE and BUCKETIZE have lists. Those
  // of CALL, IF, WHILE and CALL_ONCE name subgraphs.
  constexpr std::array kWithLists{3, 17, 30, 111, 115, 16, 92, 93, 103};
  constexpr int kLastKnown = 126;
  constexpr flatbuffers::voffset_t kQuantSpecField = 14;
  if (type == schema::BuiltinOptions::FullyConnectedOptions)
    return !table.CheckField(kQuantSpecField);
  const int tag = static_cast<int>(type);
  return tag <= kLastKnown && std::ranges::count(kWithLists, tag) == 0;
}

}  // namespace

Result<uint32_t> subgraphOf(const schema::Model& model, const std::string& signature) {
  if (signature.empty()) return 0U;
  std::vector<std::string> names;
  for (const auto* entry : elementsOf<const schema::SignatureDef*>(model.signature_defs())) {
    if (names.emplace_back(flatbuffers::GetString(entry->signature_key())) != signature) continue;
    if (entry->subgraph_index() < model.subgraphs()->size()) return entry->subgraph_index();
    return fail("the signature '{}' names a subgraph that is missing.", signature);
  }
  return fail("the model has no signature '{}'. It has {}.", signature,
              names.empty() ? "none" : listText(names));
}

std::optional<SourceFile> SourceFile::of(const Graph& graph) {
  const ModelInfo& info = graph.info();
  if (info.format != ModelFormat::Tflite || info.file.bytes.empty()) return std::nullopt;
  return SourceFile(info.file.text(), info.view.signature);
}

const schema::Tensor* SourceFile::tensor(ValueId id) const {
  const auto index = static_cast<uint32_t>(id);
  return main().tensors() && index < main().tensors()->size() ? main().tensors()->Get(index)
                                                              : nullptr;
}

Result<WrittenOptions> SourceFile::copyOptions(const schema::Operator& record,
                                               flatbuffers::FlatBufferBuilder& file) const {
  const auto uncopyable = [] {
    return fail(
        "its options are of a kind that Lowerdeck can keep only in an unchanged model. Convert it "
        "with {}.",
        optionText("quantize", "none"));
  };
  if (record.builtin_options_2_type() != 0 || record.large_custom_options_offset() > 1)
    return uncopyable();
  WrittenOptions options;
  if (const auto* custom = record.custom_options()) {
    options.custom = file.CreateVector(custom->data(), custom->size());
  }
  const auto* table = static_cast<const flatbuffers::Table*>(record.builtin_options());
  if (!table) return options;

  // The reader has verified only the tables that our schema has.
  const auto* start = reinterpret_cast<const uint8_t*>(bytes_.data());
  flatbuffers::Verifier verifier = verifierOf(bytes_);
  if (!table->VerifyTableStart(verifier)) return fail("its options are damaged.");
  if (!isSelfContained(record.builtin_options_type(), *table)) return uncopyable();
  const size_t tableAt = reinterpret_cast<const uint8_t*>(table) - start;
  const size_t layoutAt = table->GetVTable() - start;
  const std::string_view layout = bytes_.substr(layoutAt, numberAt<uint16_t>(bytes_, layoutAt));
  if (layout.size() < 4) return fail("its options are damaged.");
  const std::string_view fields = bytes_.substr(tableAt, numberAt<uint16_t>(layout, 2));
  if (fields.size() < 4) return fail("its options are damaged.");

  // The layout, then the fields at their old alignment, which start with the way back to it.
  constexpr size_t kAlignment = 8;
  const size_t fieldsAt = (layout.size() / kAlignment + 1) * kAlignment + tableAt % kAlignment;
  std::string copy(layout);
  copy.resize(fieldsAt);
  copy += fields;
  putNumber(copy, fieldsAt, static_cast<int32_t>(fieldsAt));
  file.ForceVectorAlignment(copy.size(), 1, kAlignment);
  const auto written =
      file.CreateVector(reinterpret_cast<const uint8_t*>(copy.data()), copy.size());
  options.type = record.builtin_options_type();
  options.table =
      static_cast<flatbuffers::uoffset_t>(written.o - sizeof(flatbuffers::uoffset_t) - fieldsAt);
  return options;
}

Result<std::vector<SourceFile::Metadata>> SourceFile::lastingMetadata() const {
  std::vector<Metadata> entries;
  for (const auto* entry : elementsOf<const schema::Metadata*>(model().metadata())) {
    const std::string name = flatbuffers::GetString(entry->name());
    if (name == "min_runtime_version" || name == "OfflineMemoryAllocation") continue;
    const SharedBytes data =
        TRY(bufferBytes(entry->buffer(), model(), {nullptr, std::as_bytes(std::span(bytes_))})
                .context("metadata '{}'", name));
    entries.push_back({name, Tensor(ElementType::UInt8, {std::ssize(data.bytes)}, data)});
  }
  return entries;
}

Result<std::string> SourceFile::archiveAt(size_t offset) const {
  // An archive is its files, a directory of entries, and an end record. The last two hold offsets.
  constexpr size_t kEndSize = 22;
  constexpr size_t kEntrySize = 46;
  constexpr size_t kEntryOffset = 42;
  if (bytes_.size() < kEndSize) return std::string();
  const size_t end = bytes_.size() - kEndSize;
  if (!bytes_.substr(end).starts_with("PK\5\6")) return std::string();
  const size_t directorySize = numberAt<uint32_t>(bytes_, end + 12);
  const size_t directoryOffset = numberAt<uint32_t>(bytes_, end + 16);
  const auto damaged = [] { return fail("the archive at the end of the model is damaged."); };
  if (directorySize > end) return damaged();

  std::vector<size_t> fields{end + 16};
  size_t first = directoryOffset;
  for (size_t entry = end - directorySize; entry + kEntrySize <= end;) {
    fields.push_back(entry + kEntryOffset);
    first = std::min<size_t>(first, numberAt<uint32_t>(bytes_, fields.back()));
    entry += kEntrySize + numberAt<uint16_t>(bytes_, entry + 28) +
             numberAt<uint16_t>(bytes_, entry + 30) + numberAt<uint16_t>(bytes_, entry + 32);
  }
  if (directoryOffset - first > end - directorySize) return damaged();
  const size_t start = end - directorySize - (directoryOffset - first);
  std::string archive(bytes_.substr(start));
  for (const size_t field : fields) {
    putNumber(archive, field - start,
              static_cast<uint32_t>(numberAt<uint32_t>(bytes_, field) - first + offset));
  }
  return archive;
}

}  // namespace lowerdeck
