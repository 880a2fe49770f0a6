#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/tensor/shape.h"

namespace lowerdeck {

// How the real numbers of two constants of one shape differ.
struct ElementChanges {
  int64_t count = 0;  // Those that differ by more than rounding; if there are none, by anything.
  int64_t total = 0;
  Ints index;  // Of the one that differs most.
  double first = 0;
  double second = 0;
};

// One thing that differs between two nodes, or two files.
struct Change {
  enum class Kind { Operator, Attribute, Constant, Type, Wiring };

  Kind kind = Kind::Attribute;
  std::string name;   // "pads", "weights", "output"
  std::string first;  // What each file has. Empty where it has nothing.
  std::string second;
  std::string detail;  // "1 of 864 values differs; at [0, 1, 2, 2], 0.12 → 0.62"
  // The same numbers, stored or computed with another precision.
  bool isRounding = false;
  std::optional<ElementChanges> elements;
};

std::string_view nameOf(Change::Kind kind);
// "pads: 0, 0, 1, 1 → 1, 1, 0, 0"
std::string changeText(const Change& change);

}  // namespace lowerdeck
