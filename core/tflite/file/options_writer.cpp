#include "core/tflite/file/options_writer.h"

#include "core/tflite/file/mediatek_options.h"
#include "core/tflite/file/tensor_types.h"
#include "core/tflite/ops/operator_table.h"

namespace lowerdeck {
namespace {

using StoredOption =
    std::variant<int8_t, int32_t, float, flatbuffers::Offset<flatbuffers::Vector<int32_t>>>;

struct SlotWriter {
  flatbuffers::FlatBufferBuilder& file;
  const Graph& graph;
  const Node& node;
  bool namesEveryBias;

  int8_t typeOf(ValueId id) const {
    return static_cast<int8_t>(*fileTypeOf(graph.type(id).element));
  }

  template <class T>
  StoredOption operator()(const T* field) const {
    if constexpr (std::is_same_v<T, Ints>) {
      return file.CreateVector(std::vector<int32_t>(field->begin(), field->end()));
    } else if constexpr (std::is_same_v<T, float>) {
      return *field;
    } else {
      return static_cast<std::conditional_t<std::is_enum_v<T> || sizeof(T) == 1, int8_t, int32_t>>(
          *field);
    }
  }
  StoredOption operator()(tfl::Entry entry) const { return (*this)(&entry.list->at(entry.index)); }
  StoredOption operator()(const tfl::Required& required) const {
    return std::visit([&](const auto& value) { return (*this)(&value); }, required.value);
  }
  StoredOption operator()(tfl::Written what) const {
    using enum tfl::Written;
    if (what == InputCount) return static_cast<int32_t>(node.inputs.size());
    if (what == OutputCount) return static_cast<int32_t>(node.outputs.size());
    if (what == InputType || what == OutputType)
      return typeOf(what == InputType ? node.input(0) : node.output());
    if (what == Nothing) return 0;
    const FilterLayout layout = node.traits().filters.value();
    const bool isWide = graph.type(node.input(layout.data)).element == ElementType::Int16;
    return node.hasInput(layout.bias) && (isWide || namesEveryBias)
               ? typeOf(node.input(layout.bias))
               : int8_t{0};
  }
};

}  // namespace

WrittenOptions writeOptions(flatbuffers::FlatBufferBuilder& file, tfl::Builtin builtin,
                            const Graph& graph, const Node& node, bool namesEveryBias) {
  if (builtin == tfl::Builtin::CUSTOM) {
    return {.custom = file.CreateVector(writeMediaTekOptions(*node.as<tfl::FullyConnected>()))};
  }
  WrittenOptions written;
  const auto write = [&](const tfl::OptionTable& options) -> Result<void> {
    if (options.tag == 0) return {};
    std::vector<StoredOption> slots;
    slots.reserve(options.slots.size());
    for (const tfl::Option& option : options.slots) {
      slots.push_back(std::visit(SlotWriter{file, graph, node, namesEveryBias}, option.place));
    }
    const flatbuffers::uoffset_t start = file.StartTable();
    // Wide fields go first, so that none needs padding.
    for (const size_t size : {4, 1}) {
      for (auto index = static_cast<flatbuffers::voffset_t>(slots.size()); index-- > 0;) {
        const auto add = [&]<class T>(T value) {
          if (sizeof(T) != size) return;
          if constexpr (std::is_arithmetic_v<T>) {
            file.AddElement(flatbuffers::FieldIndexToOffset(index), value,
                            static_cast<T>(options.slots[index].fallback));
          } else {
            file.AddOffset(flatbuffers::FieldIndexToOffset(index), value);
          }
        };
        std::visit(add, slots[index]);
      }
    }
    written = {static_cast<schema::BuiltinOptions>(options.tag), file.EndTable(start)};
    return {};
  };
  CHECK(tfl::rowOf(builtin).options.revise(node.op, write).has_value());
  return written;
}

}  // namespace lowerdeck
