#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/edit/edit.h"
#include "core/graph/graph.h"

// What the schemas of ONNX and TFLite say can be set on an operator. Editors are made from it.
namespace lowerdeck {

struct AttributeField {
  enum class Kind { Integer, Real, Word, Integers, Reals, Words };

  std::string name;
  Kind kind = Kind::Integer;
  std::optional<edit::Setting> value;     // None while the operator leaves it to the default.
  std::optional<edit::Setting> fallback;  // The default, where it is a plain value.
  bool required = false;
  std::vector<std::string> choices;  // If not empty, the only words or numbers allowed.
  std::string help;
};

// An input after the first.
struct OperandField {
  std::string name;
  bool required = true;
  bool repeats = false;
  // How numbers that are given for it are stored.
  std::optional<ElementType> element;  // None is the type of the first input.
  bool isList = false;
  bool isPairs = false;
};

std::vector<AttributeField> attributeFieldsOf(const Op& op);
std::vector<OperandField> operandFieldsOf(const Op& op);

// Fails on a name or a value that the schema does not allow. Shapes are not checked here.
Result<Op> withAttributes(const Op& op, const std::map<std::string, edit::Setting>& values,
                          const std::vector<std::string>& reset);

// Reads what someone typed for an attribute.
Result<edit::Setting> parseSetting(const AttributeField& field, const std::string& text);

// The types that can be inserted into this graph, in alphabetical order, and one with its defaults.
std::vector<std::string> insertableOperators(const Graph& graph);
Result<Op> newOperator(const Graph& graph, const std::string& type);

}  // namespace lowerdeck
