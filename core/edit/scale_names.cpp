#include "core/edit/scale_names.h"

#include <algorithm>

#include "core/edit/names.h"

namespace lowerdeck {
namespace {

// Its own, and then those of the values that it derives from.
std::vector<std::string> namesAlongDerivation(const Timeline& timeline, ValueId id) {
  std::vector<std::string> names{tensorName(timeline.result(), id)};
  for (const Value* value = timeline.findValue(id); value;
       value = value->derivation ? timeline.findValue(value->derivation->from) : nullptr) {
    names.push_back(value->name);
  }
  return names;
}

}  // namespace

Result<ValueId> findQuantizedTensor(const Timeline& timeline, const std::string& name) {
  std::optional<ValueId> derived;
  std::vector<std::string> known;
  for (const Value* value : timeline.result().values()) {
    if (!value->type.quant) continue;
    const std::vector<std::string> names = namesAlongDerivation(timeline, value->id);
    if (names.front() == name) return value->id;
    if (!derived && std::ranges::count(names, name) > 0) derived = value->id;
    known.insert(known.end(), names.begin(), names.end());
  }
  if (derived) return *derived;
  if (known.empty()) return fail("The model is not quantized, so '{}' has no scale.", name);
  return fail("The quantized model has no tensor '{}' with a scale.{}", name,
              suggestionFor(name, known));
}

std::string quantizedTensorName(const Timeline& timeline, ValueId value) {
  const std::vector<std::string> names = namesAlongDerivation(timeline, value);
  const auto finds = [&](const std::string& name) {
    return findQuantizedTensor(timeline, name).value_or(ValueId::None) == value;
  };
  const auto oldest = std::find_if(names.rbegin(), names.rend(), finds);
  return oldest == names.rend() ? names.front() : *oldest;
}

}  // namespace lowerdeck
