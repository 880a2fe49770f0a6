#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/tensor/shape.h"

namespace lowerdeck {

// One way to read a set's labels. Where folders or a table can be read in several, the float
// model's answers decide.
struct Labeling {
  Ints labels;                          // One for each sample.
  std::vector<std::string> classNames;  // By label. Empty where the labels were given as numbers.
  std::string reading;                  // "classes in alphabetical order"
};
// The likeliest first, and no two with the same labels. Empty if there are no labels.
using Labelings = std::vector<Labeling>;

// Adds it unless the same labels are there.
void addLabeling(Labelings& labelings, Labeling labeling);

// The ways to number named classes. `names` has one for each sample, and `classes` may hold more.
// `classCount` is the model's, or 0.
Labelings labelingsOfNames(std::span<const std::string> names, const std::set<std::string>& classes,
                           int64_t classCount);

// As people sort: "2.png" before "10.png".
bool isNaturallyBefore(std::string_view first, std::string_view second);

// Nothing unless it is a whole number from 0.
std::optional<int64_t> asLabel(std::optional<double> number);

}  // namespace lowerdeck
