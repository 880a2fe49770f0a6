#include "core/samples/state_pairs.h"

#include <algorithm>
#include <set>

#include "core/base/option_text.h"
#include "core/base/text.h"
#include "core/samples/extension.h"
#include "core/samples/input_slot.h"

namespace lowerdeck {
namespace {

// Axes of length 1 move no element. A free one may be of any length.
bool canFeed(const InputSlot& output, const InputSlot& input) {
  Shape given = output.sourceShape;
  Shape wanted = input.sourceShape;
  if (isStatic(given) && isStatic(wanted)) {
    std::erase(given, 1);
    std::erase(wanted, 1);
  }
  return !output.type.ranked || std::ranges::equal(given, wanted, [](int64_t a, int64_t b) {
    return a == b || a == kFreeDim || b == kFreeDim;
  });
}

// The length of the longest sequence of letters that both have in order.
int64_t sharedLetters(const std::string& first, const std::string& second) {
  Ints row(second.size() + 1);
  for (const char letter : first) {
    const Ints above = row;
    for (size_t i = 0; i < second.size(); ++i)
      row[i + 1] = letter == second[i] ? above[i] + 1 : std::max(above[i + 1], row[i]);
  }
  return row.back();
}

bool isNamedAsState(const std::string& name) {
  return std::ranges::any_of(std::array{"state", "cache", "hidden", "past"}, [&](const char* word) {
    return lowerCase(name).find(word) != name.npos;
  });
}

Result<InputSlot> portNamed(const Graph& graph, const std::vector<Port>& ports,
                            const std::string& name, std::string_view noun) {
  std::vector<std::string> names;
  for (const Port& port : ports) {
    if (port.name == name) return InputSlot(graph, port);
    names.push_back(fmt::format("'{}'", port.name));
  }
  return fail("the model has no {} '{}'; it has {}.", noun, name, listText(names));
}

}  // namespace

StatePairs suggestStatePairs(const Graph& graph) {
  struct Candidate {
    double likeness;
    std::string input;
    std::string output;
  };
  std::vector<Candidate> candidates;
  const std::vector<Port>& inputs = graph.inputs();
  for (const Port& input : inputs) {
    for (const Port& output : graph.outputs()) {
      // The first of each carry the signal, unless their names say otherwise.
      const bool isSignal = (&input == inputs.data() && !isNamedAsState(input.name)) ||
                            (&output == graph.outputs().data() && !isNamedAsState(output.name));
      const InputSlot slot(graph, input);
      if (isSignal || inputs.size() == 1 || !isFloat(slot.type.realElement()) ||
          !canFeed(InputSlot(graph, output), slot))
        continue;
      const int64_t shared = sharedLetters(lowerCase(input.name), lowerCase(output.name));
      candidates.push_back({static_cast<double>(shared) /
                                static_cast<double>(input.name.size() + output.name.size() + 1),
                            input.name, output.name});
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::likeness);
  StatePairs pairs;
  for (std::set<std::string> taken; const auto& [likeness, input, output] : candidates) {
    if (!pairs.contains(input) && taken.insert(output).second) pairs[input] = output;
  }
  return pairs;
}

StatePairs withVariables(StatePairs pairs, const Graph& graph) {
  for (const Port& output : graph.outputs()) {
    if (output.variable &&
        std::ranges::count(graph.inputs(), output.variable->name, &Port::name) > 0)
      pairs[output.variable->name] = output.name;
  }
  return pairs;
}

Result<void> checkStatePairs(const Graph& graph, const StatePairs& pairs) {
  const auto check = [&](const std::string& from, const std::string& to) -> Result<void> {
    const InputSlot input = TRY(portNamed(graph, graph.inputs(), to, "input"));
    const InputSlot output = TRY(portNamed(graph, graph.outputs(), from, "output"));
    if (input.permutation != output.permutation) {
      return fail("only one of the two becomes channel-last, so it could not be copied. Give {}.",
                  optionText("io-layout", "source"));
    }
    if (input.type.ranked && canFeed(output, input)) return {};
    return fail("the output is {}, but the input is {}.", shapeText(output.sourceShape),
                shapeText(input.sourceShape));
  };
  for (const auto& [input, output] : pairs)
    TRY(check(output, input)
            .context("{}", optionText("state", fmt::format("{}={}", input, output))));
  if (pairs.size() < graph.inputs().size()) return {};
  return fail("{} names every input, which leaves none for the samples.", optionText("state"));
}

size_t mainOutputOf(const Graph& graph, const Streaming& streaming) {
  const auto main = std::ranges::find_if_not(
      graph.outputs(), [&](const Port& port) { return streaming.feedsBack(port.name); });
  return main == graph.outputs().end() ? 0 : main - graph.outputs().begin();
}

std::string statePairsText(const StatePairs& pairs, std::string_view separator) {
  std::vector<std::string> texts;
  for (const auto& [input, output] : pairs) texts.push_back(fmt::format("{}={}", input, output));
  return listText(texts, separator);
}

}  // namespace lowerdeck
