#include "core/tflite/file/options_reader.h"

#include "core/tflite/file/mediatek_options.h"
#include "core/tflite/file/tensor_reader.h"
#include "core/tflite/ops/operator_table.h"

namespace lowerdeck {
namespace {

// Sets one field. Without a table a runtime takes all as 0, whatever their defaults are.
struct SlotReader {
  const flatbuffers::Table* table;
  flatbuffers::Verifier& verifier;
  flatbuffers::voffset_t slot;
  int32_t fallback;

  template <class T>
  Result<T> number() const {
    if (!table) return T();
    if (!table->VerifyField<T>(verifier, slot, sizeof(T))) return fail("Its options are damaged.");
    return table->GetField<T>(slot, static_cast<T>(fallback));
  }

  template <class T>
  Result<void> operator()(T* field) const {
    using Stored = std::conditional_t<std::is_same_v<T, int64_t>, int32_t,
                                      std::conditional_t<std::is_same_v<T, bool>, int8_t, T>>;
    *field = static_cast<T>(TRY(number<Stored>()));
    return {};
  }
  Result<void> operator()(tfl::Entry entry) const { return (*this)(&entry.list->at(entry.index)); }
  Result<void> operator()(Activation* field) const {
    const int code = TRY(number<uint8_t>());
    *field = static_cast<Activation>(code);
    if (*field <= Activation::Relu6) return {};
    return fail("Its fused activation, number {}, is not a clamp.", code);
  }
  Result<void> operator()(tfl::Padding* field) const {
    const int code = TRY(number<uint8_t>());
    *field = static_cast<tfl::Padding>(code);
    if (*field <= tfl::Padding::Valid) return {};
    return fail("Its padding, number {}, is neither SAME nor VALID.", code);
  }
  Result<void> operator()(Ints* field) const {
    if (!table) return {};
    if (!table->VerifyOffset(verifier, slot)) return fail("Its options are damaged.");
    const auto* list = table->GetPointer<const flatbuffers::Vector<int32_t>*>(slot);
    if (!verifier.VerifyVector(list)) return fail("Its options are damaged.");
    *field = elementsOf<int64_t>(list);
    return {};
  }
  Result<void> operator()(tfl::Required required) const {
    const auto given = required.value;
    TRY(std::visit([&](auto& value) { return (*this)(&value); }, required.value));
    if (required.value == given) return {};
    return fail("{}", required.otherwise);
  }
  Result<void> operator()(tfl::Written) const { return {}; }
};

// Null unless the record's options are of that kind.
Result<const flatbuffers::Table*> optionsTableOf(const schema::Operator& record, int tag,
                                                 flatbuffers::Verifier& verifier) {
  const bool isThere = static_cast<int>(record.builtin_options_type()) == tag && tag != 0;
  const auto* table =
      isThere ? static_cast<const flatbuffers::Table*>(record.builtin_options()) : nullptr;
  if (table && !table->VerifyTableStart(verifier)) return fail("Its options are damaged.");
  return table;
}

Result<void> readSlots(const tfl::OptionTable& options, const schema::Operator& record,
                       const SharedBytes& file) {
  flatbuffers::Verifier verifier = verifierOf(file.text());
  const flatbuffers::Table* table = TRY(optionsTableOf(record, options.tag, verifier));
  for (flatbuffers::voffset_t index = 0; const tfl::Option& option : options.slots)
    TRY(std::visit(
        SlotReader{table, verifier, flatbuffers::FieldIndexToOffset(index++), option.fallback},
        option.place));
  return {};
}

}  // namespace

Result<Op> readOptions(tfl::Builtin builtin, const schema::Operator& record,
                       const SharedBytes& file, const TensorType& output,
                       const Types& intermediates) {
  if (builtin == tfl::Builtin::CUSTOM) return readMediaTekOptions(record);
  const auto fill = [&](const tfl::OptionTable& options) {
    return readSlots(options, record, file);
  };
  return tfl::rowOf(builtin).options.read(builtin, fill, output, intermediates);
}

Result<Ints> readSubgraphIndices(const schema::Operator& record, const SharedBytes& file, int tag,
                                 size_t count) {
  Ints indices(count);
  tfl::OptionTable options{tag};
  for (int64_t& index : indices) options.slots.push_back({"", &index});
  TRY(readSlots(options, record, file));
  return indices;
}

Result<std::string> readVariableName(const schema::Operator& record, const SharedBytes& file) {
  flatbuffers::Verifier verifier = verifierOf(file.text());
  const flatbuffers::Table* table = TRY(optionsTableOf(record, kVarHandleOptionsTag, verifier));
  std::string name;
  // Its container, and its name in that.
  for (const flatbuffers::voffset_t slot :
       {flatbuffers::FieldIndexToOffset(0), flatbuffers::FieldIndexToOffset(1)}) {
    if (!table || !table->VerifyOffset(verifier, slot) ||
        !verifier.VerifyString(table->GetPointer<const flatbuffers::String*>(slot)))
      return fail("Its options are damaged.");
    name += (name.empty() ? "" : "/") +
            flatbuffers::GetString(table->GetPointer<const flatbuffers::String*>(slot));
  }
  return name;
}

}  // namespace lowerdeck
