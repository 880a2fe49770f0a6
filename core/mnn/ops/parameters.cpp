#include "core/mnn/ops/parameters.h"

#include "core/ops/attributes/numbers.h"

namespace lowerdeck::mnn {
namespace {

// Where a field lies in a packed table.
struct Field {
  std::string name;
  flatbuffers::ElementaryType type;
  uint8_t* at = nullptr;
  std::optional<size_t> length;                   // Of a list.
  const flatbuffers::TypeTable* words = nullptr;  // Of an enumeration.

  size_t width() const {
    return type == flatbuffers::ET_INT || type == flatbuffers::ET_FLOAT ? 4 : 1;
  }
  edit::Number number(size_t index) const {
    if (type == flatbuffers::ET_FLOAT)
      return edit::numberOf(flatbuffers::ReadScalar<float>(at + 4 * index));
    return width() == 4 ? flatbuffers::ReadScalar<int32_t>(at + 4 * index)
                        : flatbuffers::ReadScalar<int8_t>(at);
  }
  void set(size_t index, edit::Number number) const {
    if (type == flatbuffers::ET_FLOAT)
      return flatbuffers::WriteScalar(at + 4 * index, static_cast<float>(number));
    if (width() == 4) return flatbuffers::WriteScalar(at + 4 * index, static_cast<int32_t>(number));
    flatbuffers::WriteScalar(at, static_cast<int8_t>(number));
  }
  std::vector<std::pair<std::string, int64_t>> choices() const {
    if (type == flatbuffers::ET_BOOL) return {{"false", 0}, {"true", 1}};
    std::vector<std::pair<std::string, int64_t>> all;
    for (size_t i = 0; words && i < words->num_elems; ++i)
      all.emplace_back(words->names[i], words->values ? words->values[i] : static_cast<int64_t>(i));
    return all;
  }
};

void collectFields(flatbuffers::Table& table, const flatbuffers::TypeTable& layout,
                   std::vector<Field>& fields) {
  using namespace flatbuffers;
  for (voffset_t i = 0; i < static_cast<voffset_t>(layout.num_elems); ++i) {
    const TypeCode code = layout.type_codes[i];
    const voffset_t slot = FieldIndexToOffset(i);
    const TypeTable* inner =
        code.sequence_ref >= 0 ? layout.type_refs[code.sequence_ref]() : nullptr;
    Field field{layout.names[i],
                static_cast<ElementaryType>(code.base_type),
                table.GetAddressOf(slot),
                {},
                inner};
    if (!field.at) continue;
    if (code.is_repeating) {
      auto* list = table.GetPointer<Vector<int32_t>*>(slot);
      if (field.width() == 4)
        fields.push_back({field.name, field.type, list->Data(), list->size()});
    } else if (field.type == ET_SEQUENCE) {
      collectFields(*table.GetPointer<Table*>(slot), *inner, fields);
    } else if (field.type != ET_STRING) {
      fields.push_back(field);
    }
  }
}

// A table with every number written out, so that each can be read and set in place.
class PackedTable {
 public:
  explicit PackedTable(const schema::OpParameterUnion& parameters) : type_(parameters.type) {
    if (!parameters.value) return;
    buffer_.ForceDefaults(true);
    buffer_.Finish(parameters.Pack(buffer_));
    const flatbuffers::TypeTable& kinds = *schema::OpParameterTypeTable();
    const int64_t kind =
        std::find(kinds.values, kinds.values + kinds.num_elems, static_cast<int64_t>(type_)) -
        kinds.values;
    collectFields(root(), *kinds.type_refs[kinds.type_codes[kind].sequence_ref](), fields);
  }

  schema::OpParameterUnion unpacked() {
    schema::OpParameterUnion parameters;
    parameters.type = type_;
    parameters.value = schema::OpParameterUnion::UnPack(&root(), type_, nullptr);
    return parameters;
  }

  std::vector<Field> fields;

 private:
  flatbuffers::Table& root() {
    return *flatbuffers::GetMutableRoot<flatbuffers::Table>(buffer_.GetBufferPointer());
  }

  schema::OpParameter type_;
  flatbuffers::FlatBufferBuilder buffer_;
};

}  // namespace

std::vector<AttributeField> attributeFieldsOf(const Operator& op) {
  using enum AttributeField::Kind;
  const PackedTable table(op.parameters);
  std::vector<AttributeField> attributes;
  for (const Field& field : table.fields) {
    const bool isReal = field.type == flatbuffers::ET_FLOAT;
    AttributeField& attribute = attributes.emplace_back(field.name, isReal ? Real : Integer);
    attribute.required = true;
    if (field.length) {
      edit::Numbers numbers;
      for (size_t i = 0; i < *field.length; ++i) numbers.push_back(field.number(i));
      attribute.kind = isReal ? Reals : Integers;
      attribute.value = numbers;
      continue;
    }
    attribute.value = field.number(0);
    for (const auto& [word, number] : field.choices()) {
      attribute.kind = Word;
      attribute.choices.push_back(word);
      if (field.number(0) == number) attribute.value = word;
    }
  }
  return attributes;
}

std::vector<Property> propertiesOf(const Operator& op) {
  std::vector<Property> properties;
  for (const AttributeField& field : attributeFieldsOf(op))
    properties.push_back({field.name, edit::textOf(*field.value)});
  return properties;
}

Result<Op> withAttribute(Operator op, const std::string& name, const edit::Setting& value) {
  PackedTable table(op.parameters);
  const Field& field = *std::ranges::find(table.fields, name, &Field::name);
  edit::Numbers numbers;
  for (const auto& [word, number] : field.choices()) {
    if (word == edit::textOf(value)) numbers = {static_cast<edit::Number>(number)};
  }
  if (numbers.empty()) numbers = TRY(edit::parseNumbers(edit::textOf(value)));
  if (numbers.size() != field.length.value_or(1))
    return fail("It takes {} numbers, not {}.", field.length.value_or(1), numbers.size());
  if (field.type != flatbuffers::ET_FLOAT)
    TRY(edit::tensorOf(numbers, ElementType::Int32, {std::ssize(numbers)}));
  for (size_t i = 0; i < numbers.size(); ++i) field.set(i, numbers[i]);
  op.parameters = table.unpacked();
  return op;
}

}  // namespace lowerdeck::mnn
