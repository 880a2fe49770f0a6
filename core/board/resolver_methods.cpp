#include "core/board/resolver_methods.h"

#include <map>
#include <set>

namespace lowerdeck {
// CONV_2D gives AddConv2D: only a letter that follows a letter is lower case.
std::string resolverMethodOf(tfl::Builtin builtin) {
  static const std::map<tfl::Builtin, std::string> kIrregular{
      {tfl::Builtin::BATCH_MATMUL, "AddBatchMatMul"},
      {tfl::Builtin::CUMSUM, "AddCumSum"},
      {tfl::Builtin::PADV2, "AddPadV2"},
      {tfl::Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM, "AddUnidirectionalSequenceLSTM"}};
  if (kIrregular.contains(builtin)) return kIrregular.at(builtin);
  const auto isLetter = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  std::string method = "Add";
  char previous = '_';
  for (const char letter : tfl::nameOf(builtin)) {
    const bool isInner = isLetter(letter) && isLetter(previous);
    if (letter != '_') method += isInner ? static_cast<char>(letter - 'A' + 'a') : letter;
    previous = letter;
  }
  return method;
}

std::vector<std::string> resolverMethodsOf(const Graph& graph) {
  std::set<std::string> methods;
  for (const Node* node : graph.nodes()) {
    const std::optional<tfl::Builtin> builtin = tfl::builtinOf(node->op);
    CHECK(builtin.has_value());
    methods.insert(resolverMethodOf(*builtin));
  }
  return {methods.begin(), methods.end()};
}

}  // namespace lowerdeck
