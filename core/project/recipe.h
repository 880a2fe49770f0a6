#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/result.h"
#include "core/edit/edit.h"
#include "core/kernels/rounding.h"
#include "core/quant/fix.h"
#include "core/quant/scheme.h"
#include "core/quant/scheme_request.h"
#include "core/rules/options.h"
#include "core/samples/sample_source.h"
#include "core/samples/task_kind.h"

namespace lowerdeck {

// What a bundle's tests run on.
enum class BundleTests { Seeded, Samples };

// Whether quantization wins back accuracy unasked.
enum class Repair { Auto, None };

// With the files that it names, a recipe decides every byte of an export. An empty path is one that
// was not given.
struct Recipe {
  std::filesystem::path model;
  PassOptions passes;
  std::string until;  // The name of the last pass to run; empty for all of them.

  Precision quantize = Precision::Float;
  QuantizationOptions quantization;
  std::vector<Fix> fixes;
  Repair repair = Repair::Auto;
  // Unless they are given, these two follow the target.
  std::optional<bool> integerOnly;  // No node may compute in float.
  std::optional<IoType> ioType;
  Rounding rounding = Rounding::Double;

  std::filesystem::path calibration;  // Sets the ranges.
  std::filesystem::path samples;      // Judges the result.
  std::filesystem::path labels;       // Of the samples that judge.
  Preprocessing preprocessing;
  Streaming streaming;
  std::filesystem::path classNames;

  std::vector<Edit> edits;  // In the order in which they were made.
  // Entries that name what the model lacks are left out with a note, where they would be errors.
  bool skipUnmatched = false;
  BundleTests bundleTests = BundleTests::Seeded;
  std::optional<TaskKind> task;  // Unless it is given, it is guessed.

  IoType effectiveIoType() const {
    if (!passes.target->backend().filesAreLowered()) return IoType::Float;
    return ioType.value_or(passes.target->microcontroller ? IoType::Quantized : IoType::Float);
  }
  bool allowsFloats() const { return !integerOnly.value_or(passes.target->hasNpu); }
  bool packsWeights() const {
    return packsAllWeights(*passes.target, quantize, quantization.packing);
  }
  ModelFormat deviceFormat() const { return passes.target->backend().format(); }
  // What the result is judged on: without samples of its own, the calibration data.
  const std::filesystem::path& effectiveSamples() const {
    return samples.empty() ? calibration : samples;
  }
  // A model that has its preprocessing baked in takes pictures as they are.
  SampleSource sourceAt(const std::filesystem::path& path) const;
  SampleSource calibrationSource() const { return sourceAt(calibration); }
  SampleSource judgingSource() const;
  // All files and folders that it reads, given the graph of its model. Some paths are empty.
  std::vector<std::filesystem::path> filesWith(const Graph& source) const;
  bool operator==(const Recipe&) const = default;
};

// Errors start with the path. The paths in the result are absolute.
Result<Recipe> readRecipe(const std::filesystem::path& path);

// JSON whose paths are relative to `path`. It keeps the schema that a file there names.
Result<std::string> recipeText(const Recipe& recipe, const std::filesystem::path& path);

// A model gets the default recipe. Any other path is read as a recipe.
Result<Recipe> recipeFor(const std::filesystem::path& modelOrRecipe);

}  // namespace lowerdeck
