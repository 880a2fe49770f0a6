#include "core/samples/truth/labeling.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/samples/text_table.h"

namespace lowerdeck {
namespace {

Labeling inOrderOf(std::vector<std::string> classes, std::span<const std::string> names,
                   std::string reading) {
  std::map<std::string, int64_t> numbers;
  for (const std::string& name : classes) numbers.emplace(name, std::ssize(numbers));
  Ints labels;
  for (const std::string& name : names) labels.push_back(numbers.at(name));
  return {std::move(labels), std::move(classes), std::move(reading)};
}

// Removes the digits at the front, and gives them without leading zeros.
std::string_view takeDigits(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  while (digits.size() > 1 && digits.front() == '0') digits.remove_prefix(1);
  return digits;
}

}  // namespace

void addLabeling(Labelings& labelings, Labeling labeling) {
  if (std::ranges::count(labelings, labeling.labels, &Labeling::labels) > 0) return;
  labelings.push_back(std::move(labeling));
}

Labelings labelingsOfNames(std::span<const std::string> names, const std::set<std::string>& classes,
                           int64_t classCount) {
  std::vector<std::string> order(classes.begin(), classes.end());
  const Labeling alphabetical = inOrderOf(order, names, "classes in alphabetical order");
  std::ranges::stable_sort(order, isNaturallyBefore);
  const Labeling natural = inOrderOf(order, names, "classes in the order of their numbers");

  Labelings labelings;
  if (std::ranges::all_of(classes,
                          [](const auto& name) { return asLabel(numberIn(name)).has_value(); })) {
    Labeling numbered{.reading = "the classes' names as their numbers"};
    for (const std::string& name : names) numbered.labels.push_back(*asLabel(numberIn(name)));
    if (numbered.labels != natural.labels && std::ranges::max(numbered.labels) < classCount) {
      addLabeling(labelings, std::move(numbered));
    }
    addLabeling(labelings, natural);
  }
  addLabeling(labelings, alphabetical);
  addLabeling(labelings, natural);
  return labelings;
}

bool isNaturallyBefore(std::string_view first, std::string_view second) {
  const auto isDigit = [](char letter) { return letter >= '0' && letter <= '9'; };
  while (!first.empty() && !second.empty()) {
    if (isDigit(first[0]) && isDigit(second[0])) {
      const std::string_view a = takeDigits(first);
      const std::string_view b = takeDigits(second);
      if (a != b) return std::pair(a.size(), a) < std::pair(b.size(), b);
    } else if (first[0] != second[0]) {
      return first < second;
    } else {
      first.remove_prefix(1);
      second.remove_prefix(1);
    }
  }
  return first.size() < second.size();
}

std::optional<int64_t> asLabel(std::optional<double> number) {
  if (!number || !(*number >= 0 && *number < 1e9) || *number != std::floor(*number)) return {};
  return static_cast<int64_t>(*number);
}

}  // namespace lowerdeck
