#pragma once

#include "tests/support/graphs.h"

namespace lowerdeck::test {

// Converts a model in ONNX's text syntax up to a pass, and expects the source's results.
Timeline convertChecked(const std::string& text, std::string_view pass,
                        const PassOptions& options = {.ioLayout = IoLayout::Source});
// The near misses up to a pass, for a model that need not run.
std::vector<std::string> nearMisses(const std::string& text, std::string_view pass);
// The first node that a pass up to Channels last refuses as invalid, as "<node>: <reason>"; or "".
std::string firstRefusal(const std::string& text);
// The reasons of the steps that a rule made.
std::vector<std::string> stepReasons(const Timeline& timeline, std::string_view rule);
// The elements of one constant input of a node.
std::vector<float> constantInput(const Graph& graph, const std::string& node, size_t index);

}  // namespace lowerdeck::test
