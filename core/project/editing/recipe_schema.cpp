#include "core/project/editing/recipe_schema.h"

#include <nlohmann/json.hpp>

#include "core/edit/apply.h"
#include "core/project/editing/edit_json.h"
#include "core/project/editing/fields.h"
#include "core/project/fix_json.h"
#include "core/project/recipe_json.h"
#include "core/rules/passes.h"

namespace lowerdeck {
namespace {

RecipeJson ofType(const char* type) { return {{"type", type}}; }
RecipeJson listOf(const RecipeJson& item) { return {{"type", "array"}, {"items", item}}; }
RecipeJson anyOf(const std::vector<RecipeJson>& forms) { return {{"anyOf", forms}}; }
RecipeJson oneOrListOf(const RecipeJson& item) { return anyOf({item, listOf(item)}); }
RecipeJson mapOf(const RecipeJson& value) {
  return {{"type", "object"}, {"additionalProperties", value}};
}
RecipeJson closedObject() { return mapOf(false); }
RecipeJson extended(RecipeJson schema, const RecipeJson& more) {
  schema.update(more);
  return schema;
}
RecipeJson pairOfNumbers() {
  return extended(listOf(ofType("number")), {{"minItems", 2}, {"maxItems", 2}});
}

// The schema of each type that an edit's members have.
struct MemberSchema {
  static RecipeJson of(const std::string&) { return ofType("string"); }
  static RecipeJson of(const std::filesystem::path&) { return ofType("string"); }
  static RecipeJson of(bool) { return ofType("boolean"); }
  static RecipeJson of(int64_t) { return ofType("integer"); }
  static RecipeJson of(double) { return ofType("number"); }
  static RecipeJson of(edit::Number) {
    return anyOf({ofType("number"), {{"enum", RecipeJson::array({"inf", "-inf"})}}});
  }
  static RecipeJson of(const edit::Dimension&) {
    return anyOf({ofType("integer"), ofType("string")});
  }
  static RecipeJson of(const edit::Operand&) {
    return anyOf({ofType("string"), ofType("number"), listOf(of(edit::Number()))});
  }
  static RecipeJson of(const edit::Setting&) {
    return anyOf({of(edit::Operand()), ofType("boolean"), listOf(ofType("string"))});
  }
  template <class T>
  static RecipeJson of(const std::optional<T>&) {
    return of(T());
  }
  template <class T>
  static RecipeJson of(const std::vector<T>&) {
    return oneOrListOf(of(T()));
  }
  template <class T>
  static RecipeJson of(const std::map<std::string, T>&) {
    return mapOf(of(T()));
  }
};

RecipeJson entrySchema(const char* key, std::string_view kind) {
  RecipeJson schema = closedObject();
  schema["required"] = RecipeJson::array({key});
  schema["properties"][key]["const"] = kind;
  return schema;
}

RecipeJson editSchema(const Edit& blank) {
  RecipeJson schema =
      extended({{"title", kindOf(blank).title}}, entrySchema(kEditKindKey, kindOf(blank).name));
  const auto add = [&](const char* key, const auto& member, Need need, const char* help) {
    schema["properties"][key] = extended({{"description", help}}, MemberSchema::of(member));
    if (need == Need::Required) schema["required"].push_back(key);
  };
  std::visit([&](const auto& kind) { forEachField(kind, add); }, blank);
  return schema;
}

RecipeJson fixSchema(FixKind kind) {
  RecipeJson schema = entrySchema("fix", spellingOf(kind));
  RecipeJson& keys = schema["properties"];
  keys["layers"] = extended(listOf(ofType("string")), {{"minItems", 1}});
  if (kind == FixKind::Equalize) keys["mul"] = ofType("boolean");
  if (kind == FixKind::SearchRange) {
    keys["limits"] = pairOfNumbers();
    schema["required"].push_back("limits");
  }
  if (kind == FixKind::SearchRange || kind == FixKind::SplitOutput) {
    schema["required"].push_back("layers");
  }
  return schema;
}

RecipeJson editsSchema() {
  RecipeJson kinds;
  for (const Edit& blank : blankEdits()) kinds.push_back(editSchema(blank));
  return listOf({{"oneOf", kinds}});
}

RecipeJson fixesSchema() {
  using enum FixKind;
  RecipeJson kinds;
  for (const FixKind kind :
       {SplitOutput, Equalize, NarrowRange, WidenRange, SearchRange, RoundWeights, CorrectBias}) {
    kinds.push_back(fixSchema(kind));
  }
  return listOf({{"oneOf", kinds}});
}

RecipeJson optionSchema(const RecipeOption& option) {
  if (option.schema.empty()) return {{"enum", option.words}};
  const RecipeJson schema = RecipeJson::parse(option.schema);
  return option.kind == RecipeOption::Kind::PerInput ? mapOf(schema) : schema;
}

RecipeJson sectionSchema(Section section) {
  RecipeJson schema = closedObject();
  for (const RecipeOption& option : recipeOptions()) {
    if (option.section != section) continue;
    const std::string help = fmt::format("As --{}. {}", option.name, option.help);
    schema["properties"][option.key()] = extended({{"description", help}}, optionSchema(option));
  }
  return schema;
}

}  // namespace

std::string recipeSchema() {
  RecipeJson schema = extended({{kSchemaKey, "https://json-schema.org/draft/2020-12/schema"},
                                {"title", "Lowerdeck recipe"},
                                {"required", RecipeJson::array({kVersionKey, "model"})}},
                               sectionSchema(Section::Top));
  RecipeJson& keys = schema["properties"];
  keys[kSchemaKey] = ofType("string");
  keys[kVersionKey] = {{"description", "The format version"}, {"const", kRecipeVersion}};
  keys["model"] = {
      {"description", "An .onnx, a .tflite or an .mnn. Paths are relative to the recipe."},
      {"type", "string"},
      {"minLength", 1}};
  keys[kPreprocessingKey] = sectionSchema(Section::Preprocessing);
  keys[kLayersKey] = mapOf(sectionSchema(Section::Layer));
  keys[kEditsKey] = editsSchema();
  keys[kFixesKey] = fixesSchema();
  return schema.dump(2) + "\n";
}

}  // namespace lowerdeck
