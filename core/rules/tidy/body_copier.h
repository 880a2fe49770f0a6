#pragma once

#include <unordered_map>
#include "core/graph/patch_builder.h"
#include "core/run/engine.h"

namespace lowerdeck {

// Adds the nodes of a body to a patch, once for each call. The copies share its constants.
class BodyCopier {
 public:
  BodyCopier(PatchBuilder& patch, const Node& owner, const Graph& body)
      : patch_(patch), body_(body) {
    for (size_t i = 0; i < body.captures().size(); ++i)
      outer_[body.captures()[i]] = owner.captures[i];
    for (const Value* value : body.values()) {
      if (!value->constant) continue;
      const ValueId id = outer_[value->id] = patch.constant(value->constant);
      patch.setName(id, value->name);
      if (value->type.quant) patch.setQuantization(id, value->type.element, *value->type.quant);
    }
  }

  ValueIds copy(const ValueIds& inputs) {
    for (size_t i = 0; i < inputs.size(); ++i) outer_[body_.inputs()[i].value] = inputs[i];
    for (const Node* inner : body_.executionOrder()) {
      Types types;
      for (const ValueId id : inner->outputs)
        types.push_back(id == ValueId::None ? TensorType() : body_.type(id));
      const ValueIds outputs =
          patch_.addCopy(*inner, translated(inner->inputs), translated(inner->captures), types);
      for (size_t i = 0; i < outputs.size(); ++i) outer_[inner->outputs[i]] = outputs[i];
    }
    return translated(outputValuesOf(body_));
  }

 private:
  ValueIds translated(ValueIds ids) const {
    for (ValueId& id : ids) id = outer_.at(id);
    return ids;
  }

  PatchBuilder& patch_;
  const Graph& body_;
  std::unordered_map<ValueId, ValueId> outer_{{ValueId::None, ValueId::None}};
};

}  // namespace lowerdeck
