#pragma once

#include <string>
#include <vector>

#include "core/graph/builder.h"
#include "core/graph/outcome.h"

namespace lowerdeck {

// Builds a patch: add nodes, then say which old values they replace. finish() removes whatever is
// no longer read, records where the new nodes came from, and carries better-known types downstream.
class PatchBuilder : public Builder {
 public:
  // `subject` is the node that the patch is about. New nodes are named after it.
  PatchBuilder(const Graph& graph, const Node& subject);
  // For a patch about an input or output.
  PatchBuilder(const Graph& graph, const Port& subject);

  // Like add(), but the new node is the subject's next version: it keeps its id and name. Without
  // this call, the last node added is. If the subject must stay because something else reads it,
  // the new node is a copy.
  ValueId rewrite(const Op& op, const ValueIds& inputs) { return rewriteMany(op, inputs, 1)[0]; }
  ValueIds rewriteMany(const Op& op, const ValueIds& inputs, int outputCount);

  // Adds a copy of a node from any graph, bodies included, that reads the given values.
  ValueIds addCopy(const Node& node, const ValueIds& inputs, const ValueIds& captures,
                   const Types& outputTypes);
  // Gives the subject other bodies, whose ids were drawn up to `ids`.
  void setBodies(std::vector<Body> bodies, IdCounters ids);

  // Everything that read `old` now reads `with`. A value made by this builder takes over the old
  // one's id, name, derivation and, if it has none of its own, quantization. No new node may read
  // `old`.
  void replace(ValueId old, ValueId with);
  // Removes a node whose outputs nothing reads.
  void remove(const Node& node);
  // Names a node that stays but that the patch builds on, such as a Transpose that it reads past
  // or shares. The step check runs it too, and the new nodes do not count it among their sources.
  void relyOn(const Node& node);

  // Gives an input port a new value. Then replace() the old one with something computed from it.
  ValueId changeInput(size_t index, TensorType type, const Permutation& permutation = {});
  // Fills in an input's type, keeping its value.
  void refineInput(size_t index, TensorType type);
  // Removes an input port. Then replace() its value.
  void removeInput(size_t index);
  // Points an output port at another form of its value: transposed, quantized or copied.
  void changeOutput(size_t index, ValueId with, const Permutation& permutation = {});

  template <class... Args>
  Outcome finish(Claim claim, fmt::format_string<Args...> reason, Args&&... args) {
    return finishWith(claim, fmt::format(reason, std::forward<Args>(args)...));
  }

 protected:
  NodeId successor_ = NodeId::None;

 private:
  class Finisher;

  Outcome finishWith(Claim claim, std::string reason);
  Port& editOutput(size_t index);

  const Node* subject_ = nullptr;
  std::vector<Replacement> pending_;
  std::vector<NodeId> unwanted_;
  Patch patch_;
};

}  // namespace lowerdeck
