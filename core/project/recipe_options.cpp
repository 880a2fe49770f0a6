#include "core/project/recipe_options.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/project/choices.h"
#include "core/project/option_values.h"
#include "core/project/recipe_json.h"
#include "core/rules/passes.h"

namespace lowerdeck {
namespace {

using option_values::Text;

RecipeJson dimsOf(const Recipe& recipe) {
  RecipeJson sizes;
  for (const auto& [name, size] : recipe.passes.dims)
    sizes[name] = size == kFreeDim ? RecipeJson("free") : RecipeJson(size);
  return sizes;
}

RecipeOption signatureOption() {
  return {.name = "signature",
          .help = "Of a .tflite that has several. Default: the first",
          .control = {"Signature"},
          .valueName = "NAME",
          .schema = R"({"type": "string"})",
          .set =
              [](Recipe& recipe, Text text) {
                recipe.passes.signature = text;
                return Result<void>();
              },
          .reset = [](Recipe& recipe) { recipe.passes.signature.clear(); },
          .get =
              [](const Recipe& recipe) {
                return recipe.passes.signature.empty() ? RecipeJson()
                                                       : RecipeJson(recipe.passes.signature);
              }};
}

// The choices of each type of field. Only `until` is a text.
template <class T>
std::vector<T> valuesOf() {
  if constexpr (std::is_same_v<T, Target>) {
    return allTargets();
  } else if constexpr (std::is_same_v<T, std::string>) {
    std::vector<T> names;
    for (const PassInfo& pass : stoppingPasses()) names.emplace_back(pass.name);
    return names;
  } else {
    std::vector<T> values(std::is_same_v<T, bool> ? 2 : kChoices<T>.size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<T>(i);
    return values;
  }
}

template <class T>
RecipeJson jsonOf(const T& value) {
  if constexpr (std::is_enum_v<T> || std::is_same_v<T, Target>) {
    return spellingOf(value);
  } else if constexpr (std::is_same_v<T, RealRange>) {
    return {value.min, value.max};
  } else if constexpr (requires { value.has_value(); }) {
    return value ? jsonOf(*value) : RecipeJson();
  } else if constexpr (requires { value.empty(); }) {
    return value.empty() ? RecipeJson() : RecipeJson(value);
  } else {
    return value;
  }
}

// Makes the option a choice of T. `put` gets the value, and what stands before an "=".
template <class T, class Put>
void offerChoices(RecipeOption& option, const Put& put) {
  for (const auto& value : valuesOf<T>()) option.words.push_back(*spelledOut(jsonOf<T>(value)));
  const bool isNamed = option.kind == RecipeOption::Kind::PerLayer;
  option.valueName = (isNamed ? "NODE=" : "") + listText(option.words, "|");
  option.set = [=, words = option.words](Recipe& recipe, Text text) -> Result<void> {
    std::string name;
    if (isNamed)
      std::tie(name, text) = TRY(option_values::splitNamed(text, "node", "NODE=" + words.front()));
    const T value = valuesOf<T>()[TRY(option_values::findChoice(words, text))];
    put(recipe, value, name);
    return {};
  };
}

// An option for the field that the members lead to, such as &Recipe::passes, &PassOptions::target.
template <auto... Members>
RecipeOption field(std::string name, std::string help, OptionControl control = {}) {
  using T = std::remove_cvref_t<decltype((std::declval<Recipe>().*....*Members))>;
  RecipeOption option{std::move(name), std::move(help), std::move(control)};
  option.get = [](const Recipe& recipe) { return jsonOf((recipe.*....*Members)); };
  option.reset = [](Recipe& recipe) { (recipe.*....*Members) = (Recipe().*....*Members); };
  const auto put = [](Recipe& recipe, const T& value, Text) { (recipe.*....*Members) = value; };
  if ((std::is_same_v<decltype(Members), Preprocessing Recipe::*> || ...))
    option.section = Section::Preprocessing;
  if constexpr (std::is_same_v<T, std::filesystem::path>) {
    option.kind = RecipeOption::Kind::Path;
    option.valueName = "PATH";
    option.schema = R"({"type": "string"})";
    option.set = [=](Recipe& recipe, Text text) {
      put(recipe, text, "");
      return Result<void>();
    };
  } else if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, std::optional<bool>>) {
    option.kind = RecipeOption::Kind::Flag;
    option.schema = R"({"type": "boolean"})";
    option.writesDefault = false;
    offerChoices<bool>(option, put);
  } else if constexpr (requires(T value) { value.has_value(); }) {
    offerChoices<typename T::value_type>(option, put);
  } else if constexpr (std::is_enum_v<T> || std::is_same_v<T, Target> ||
                       std::is_same_v<T, std::string>) {
    offerChoices<T>(option, put);
  } else if constexpr (requires { typename T::key_type; }) {
    option.kind = RecipeOption::Kind::PerInput;
  }
  return option;
}

template <class T>
RecipeOption layerField(std::optional<T> LayerOverride::* member, const std::string& name,
                        const std::string& help) {
  RecipeOption option{
      "layer-" + name, help + "; repeatable", {}, RecipeOption::Kind::PerLayer, Section::Layer};
  option.get = [=](const Recipe& recipe) {
    RecipeJson values;
    for (const auto& [node, layer] : recipe.quantization.layers) {
      if (layer.*member) values[node] = jsonOf(layer.*member);
    }
    return values;
  };
  if constexpr (std::is_enum_v<T>) {
    offerChoices<T>(option, [=](Recipe& recipe, T value, const std::string& node) {
      recipe.quantization.layers[node].*member = value;
    });
  }
  return option;
}

RecipeOption parsed(RecipeOption option, Result<void> (*set)(Recipe&, Text), std::string valueName,
                    std::string schema = "") {
  option.set = set;
  option.valueName = std::move(valueName);
  option.schema = std::move(schema);
  return option;
}

template <class T>
RecipeOption with(RecipeOption option, T RecipeOption::* member, std::type_identity_t<T> value) {
  option.*member = std::move(value);
  return option;
}

// A whole number up to `most`, which is left out of a recipe while it is 0.
template <auto... Members>
RecipeOption countField(std::string name, std::string help, OptionControl control, int most) {
  RecipeOption option = field<Members...>(std::move(name), std::move(help), std::move(control));
  option.set = [most](Recipe& recipe, Text text) -> Result<void> {
    (recipe.*....*Members) = TRY(option_values::parseCount(text, most));
    return {};
  };
  option.valueName = "N";
  option.schema = fmt::format(R"({{"type": "integer", "minimum": 0, "maximum": {}}})", most);
  option.writesDefault = false;
  return option;
}

std::string perChannelSchema(Text item) {
  return fmt::format(R"({{"anyOf": [{0}, {{"type": "null"}},
      {{"type": "array", "items": {0}, "minItems": 1, "maxItems": 1}},
      {{"type": "array", "items": {0}, "minItems": 3, "maxItems": 3}}]}})",
                     item);
}

std::vector<std::string> lastPassEntries() {
  std::vector<std::string> entries{"The last pass"};
  for (const PassInfo& pass : stoppingPasses()) entries.emplace_back(pass.title);
  return entries;
}

}  // namespace

const std::vector<RecipeOption>& recipeOptions() {
  using namespace option_values;
  using enum ControlGroup;
  using Q = QuantizationOptions;
  constexpr auto kPasses = &Recipe::passes;
  constexpr auto kQuantization = &Recipe::quantization;
  constexpr auto kPictures = &Recipe::preprocessing;
  static const std::vector<RecipeOption> kOptions{
      field<&Recipe::model>("model", "Replays a recipe on another model, such as a retrained one"),
      field<&Recipe::calibration>("calibration",
                                  "Data that sets the ranges: pictures, sound, .npy or .npz",
                                  {"Calibration", Samples}),
      field<&Recipe::samples>("samples", "Data that judges the result; class folders give labels",
                              {"Samples", Samples}),
      field<&Recipe::labels>(
          "labels", "The truth: classes in .npy or text, COCO JSON, or a folder of paired files",
          {"Labels", Samples}),
      field<&Recipe::classNames>("class-names", "A text file with one name on each line",
                                 {"Class names", Samples}),
      countField<&Recipe::streaming, &Streaming::sampleRate>(
          "sample-rate", "Resamples sound to so many hertz", {"Sample rate", Samples}, 768'000),
      countField<&Recipe::streaming, &Streaming::hop>(
          "hop", "Cuts sound into frames that start so many values apart", {"Hop", Samples},
          1 << 30),
      with(parsed(field<&Recipe::streaming, &Streaming::states>(
                      "state", "Feeds an output back to an input, frame by frame; repeatable",
                      {"State", Samples}),
                  setState, "INPUT=OUTPUT", R"({"type": "string"})"),
           &RecipeOption::writesDefault, false),
      field<&Recipe::task>(
          "task", "How the outputs are judged. Default: guessed, where that is safe",
          {"Task",
           Conversion,
           {"Guessed from the outputs", "Classify", "Detect boxes", "Segment",
            "Restore pictures or sound", "Embed", "Decide frame by frame", "Predict tokens"}}),
      field<&Recipe::quantize>("quantize", "Default: none", {"Precision"}),
      field<kPasses, &PassOptions::target>(
          "target", "Which operators may be written. Default: litert, or mnn for an .mnn output",
          {"Target"}),
      field<&Recipe::repair>("repair", "auto (default) wins back what plain quantization loses",
                             {"Repairs", Conversion, {"Where they pay", "None"}}),
      field<&Recipe::integerOnly>(
          "integer-only", "Forbids nodes that compute in float. Default: only for Ethos-U",
          {"Float nodes", Conversion, {"Forbidden only for Ethos-U", "Allowed", "Forbidden"}}),
      field<kQuantization, &Q::scales>(
          "weight-scales", "Default: per-channel",
          {"Weight scales", Quantization, {"per channel", "per tensor"}}),
      field<kQuantization, &Q::symmetry>(
          "weight-symmetry",
          "Default: asymmetric for NeuroPilot and MNN's packed weights, else symmetric",
          {"Symmetry", Quantization, {"as suits the target", "symmetric", "asymmetric"}}),
      with(parsed(field<kQuantization, &Q::packing, &Packing::bits>(
                      "weight-bits", "With --quantize dynamic; a .tflite takes 4 or 8. Default: 8",
                      {"Dynamic bits", Quantization}),
                  setWeightBits, "2..8", R"({"type": "integer", "minimum": 2, "maximum": 8})"),
           &RecipeOption::writesDefault, false),
      with(parsed(field<kQuantization, &Q::packing, &Packing::block>(
                      "weight-block",
                      "Likewise: input channels that share a scale. Default: 0, for all",
                      {"Dynamic block", Quantization}),
                  setWeightBlock, "N", R"({"type": "integer", "minimum": 0, "multipleOf": 16})"),
           &RecipeOption::writesDefault, false),
      field<kQuantization, &Q::ranges>(
          "ranges", "How activations get their ranges. Default: auto",
          {"Ranges from",
           Quantization,
           {"min and max", "percentile", "least squared error", "KL divergence", "automatic"}}),
      parsed(field<kQuantization, &Q::percentile>(
                 "percentile", "The share of values that a percentile range keeps. Default: 99.99",
                 {"Percentile", Quantization}),
             setPercentile, "P", R"({"type": "number", "exclusiveMinimum": 50, "maximum": 100})"),
      layerField(&LayerOverride::weights, "weights",
                 "A layer's weights; NODE may be a pattern, or op:TYPE"),
      layerField(&LayerOverride::activations, "activations", "One layer's input and output"),
      layerField(&LayerOverride::scales, "weight-scales", "For one layer"),
      layerField(&LayerOverride::symmetry, "weight-symmetry", "For one layer"),
      layerField(&LayerOverride::ranges, "ranges", "For one layer's output"),
      parsed(layerField(&LayerOverride::limits, "limits", "The range of one layer's output"),
             setLayerLimits, "NODE=LOW,HIGH",
             R"({"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2})"),
      field<kPasses, &PassOptions::ioLayout>(
          "io-layout", "nhwc (default) makes image inputs and outputs channel-last",
          {"Layout", Ports, {"Pictures channel-last (NHWC)", "As in the source"}}),
      field<&Recipe::ioType>("io-type", "Default: float; quantized for micro and Ethos-U",
                             {"Type",
                              Ports,
                              {"Float for LiteRT, quantized for TFLite Micro", "Float", "Quantized",
                               "Quantized, as uint8"}}),
      parsed(field<kPasses, &PassOptions::inputShapes>(
                 "input-shape", "Fixes free dimensions; repeatable", {"Inputs", Inputs}),
             setInputShape, "NAME=1,3,224,224",
             R"({"anyOf": [{"type": "integer", "minimum": 1},
                 {"type": "array", "items": {"type": "integer", "minimum": 1}}]})"),
      with(parsed(field<kPasses, &PassOptions::dims>(
                      "dim", "Fixes a named dimension everywhere, or keeps it free; repeatable",
                      {"Dimensions", Inputs}),
                  setDim, "NAME=N|free",
                  R"({"anyOf": [{"type": "integer", "minimum": 1}, {"enum": ["free"]}]})"),
           &RecipeOption::get, dimsOf),
      signatureOption(),
      parsed(field<kPasses, &PassOptions::inputValues>(
                 "input-value", "Turns a scalar input into a constant; repeatable",
                 {"Inputs", Inputs}),
             setInputValue, "NAME=V", R"({"anyOf": [{"type": "number"}, {"type": "boolean"}]})"),
      field<kPasses, &PassOptions::sharedWeights>(
          "shared-weights",
          "Copy shared weights to fold into them: never, for up to 4 users (default), always",
          {"Shared weights",
           Conversion,
           {"Smallest file: never copy them", "Balanced: copy them for up to 4 users",
            "Fastest: always copy them"}}),
      field<&Recipe::rounding>("rounding", "How the device rescales. Default: double",
                               {"Device rounding",
                                Conversion,
                                {"Double, as TFLite Micro by default", "Single in every kernel",
                                 "Single in CMSIS-NN's kernels"}}),
      with(field<&Recipe::until>("until", "Stops after " + listText(valuesOf<std::string>()),
                                 {"Stop after", Conversion, lastPassEntries()}),
           &RecipeOption::valueName, "PASS"),
      field<&Recipe::skipUnmatched>("skip-unmatched",
                                    "Leaves out edits, layer settings and fixes that name nothing",
                                    {"If unmatched", Conversion, {"Stop the export", "Skip them"}}),
      with(field<&Recipe::bundleTests>(
               "bundle-tests",
               "What a bundle's tests hold: seeded numbers (default), or three of your samples",
               {"Bundle's tests", Conversion, {"Seeded numbers", "Three of the samples"}}),
           &RecipeOption::writesDefault, false),
      {.name = "normalize",
       .help = "A preset of mean and std. Pictures need this or those",
       .control = {"Preset", Samples},
       .section = Section::Preprocessing,
       .valueName = listText(normalizationNames(), "|"),
       .words = normalizationNames(),
       .set = setPreset},
      parsed(field<kPictures, &Preprocessing::mean>(
                 "mean", "Pictures become (pixel - mean) / std, with pixels in 0..255", {"Mean"}),
             setMean, "M[,M,M]", perChannelSchema(R"({"type": "number"})")),
      parsed(field<kPictures, &Preprocessing::std>(
                 "std", "With only one of the two, the mean is 0 or the std 1", {"Std"}),
             setStd, "S[,S,S]", perChannelSchema(R"({"type": "number", "exclusiveMinimum": 0})")),
      with(field<kPictures, &Preprocessing::bgr>("bgr", "The model takes blue, green, red",
                                                 {"Channels"}),
           &RecipeOption::writesDefault, true),
      field<kPictures, &Preprocessing::resize>("resize", "Default: stretch"),
      countField<kPictures, &Preprocessing::shorterSide>(
          "crop-from", "With --resize crop: first gives the shorter side N pixels, as torchvision",
          {"Crop from", Samples}, 1 << 14),
      field<kPictures, &Preprocessing::interpolation>("interpolation",
                                                      "Default: bilinear, as Pillow's"),
      parsed(field<kPictures, &Preprocessing::padValue>(
                 "pad-value", "The pixel value around a letterbox. Default: 0"),
             setPadValue, "0..255", R"({"type": "integer", "minimum": 0, "maximum": 255})"),
      field<kPictures, &Preprocessing::trusted>(
          "trust-preprocessing", "Keeps a mean and a std that the model seems to contradict",
          {"If contradicted"}),
      parsed({"edit",
              R"(Adds an edit, such as {"edit": "cut", "outputs": ["x"]}; repeatable)",
              {},
              RecipeOption::Kind::Entry,
              Section::None},
             addEdit, "JSON"),
      parsed({"fix",
              R"(Adds a fix, such as {"fix": "equalize"}; repeatable)",
              {},
              RecipeOption::Kind::Entry,
              Section::None},
             addFix, "JSON"),
  };
  return kOptions;
}

std::string RecipeOption::key() const {
  std::string key = name.substr(section == Section::Layer ? name.find('-') + 1 : 0);
  std::ranges::replace(key, '-', '_');
  return key;
}

std::string RecipeOption::valueIn(const Recipe& recipe) const {
  return spelledOut(get(recipe)).value_or("");
}

const RecipeOption* findOption(std::string_view name) {
  const auto found = std::ranges::find(recipeOptions(), name, &RecipeOption::name);
  return found == recipeOptions().end() ? nullptr : &*found;
}

Result<void> setOption(Recipe& recipe, std::string_view name, std::string_view value) {
  if (!findOption(name)) return fail("there is no option '{}'.", name);
  return findOption(name)->set(recipe, value);
}

}  // namespace lowerdeck
