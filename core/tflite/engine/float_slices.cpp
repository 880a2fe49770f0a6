#include <cstring>

#include "core/run/float/runtime_session.h"
#include "core/tflite/engine/arena.h"
#include "core/tflite/engine/prepared_node.h"
#include "core/tflite/engine/registry.h"

// ONNX Runtime's results are copied into the arena. An operator that treats each row or matrix
// alone gets a few of them at a time, which stay in the cache until then.
namespace lowerdeck::device {
namespace {

constexpr int64_t kSliceBytes = 1 << 17;

// How many of the last axes make up an item that is treated alone. 0 if there is none.
int64_t itemRankOf(const Site& site) {
  using enum tfl::Builtin;
  if (tfl::isOneOf(site.node, {SOFTMAX, LOG_SOFTMAX, GELU})) return 1;
  if (site.builtin != BATCH_MATMUL) return 0;
  const auto stackOf = [](const Shape& shape) { return Shape(shape.begin(), shape.end() - 2); };
  return stackOf(site.shape(0)) == stackOf(site.shape(1)) ? 2 : 0;
}

}  // namespace

kernels::fast::Kernel floatSlicesOf(const Site& site) {
  const int64_t itemRank = itemRankOf(site);
  const auto isSliced = [&](ValueId id) {
    return !site.graph.constant(id) && site.graph.type(id).rank() >= itemRank &&
           elementCount(site.graph.shape(id)) > 0;
  };
  if (itemRank == 0 || !std::ranges::all_of(site.node.inputs, isSliced)) return {};

  const Shape& output = site.outputShape();
  const int64_t items = elementCount(Shape(output.begin(), output.end() - itemRank));
  const int64_t itemBytes = byteSizeOf(site.outputType()) / items;
  const int64_t count = kernels::fast::divideRoundingUp(
      items, kernels::fast::divideRoundingUp(items * itemBytes, kSliceBytes));
  const Graph slice = nodeAlone(site.graph, site.node, [&](const Value& value) {
    Shape shape(value.type.shape.end() - itemRank, value.type.shape.end());
    shape.insert(shape.begin(), count);
    return shape;
  });
  const Result<RuntimeSession> session = RuntimeSession::load(slice, site.node.outputs, {});
  if (!session) return {};

  kernels::fast::Kernel kernel{.operands = {}};
  if (itemRank == 1) kernel.overlap = kernels::fast::Overlap::Overwrites;
  Types types;
  for (const Port& port : slice.inputs()) {
    kernel.operands.push_back(std::ranges::find(site.node.inputs, port.value) -
                              site.node.inputs.begin());
    types.push_back(slice.type(port.value));
  }
  kernel.run = [=, session = *session](const kernels::fast::Buffers& buffers) {
    std::vector<Tensor> inputs(types.size());
    for (int64_t next = 0; next < items; next += count) {
      const int64_t first = std::min(next, items - count);  // The last slice reaches back.
      for (size_t i = 0; i < types.size(); ++i) {
        inputs[i] =
            borrowedTensor(types[i], buffers.inputs[i] + byteSizeOf(types[i]) / count * first);
      }
      const Result<std::vector<Tensor>> results = session.run(inputs);
      CHECK(results);
      const std::span fresh = results->front().bytes().subspan((next - first) * itemBytes);
      std::memcpy(buffers.output + next * itemBytes, fresh.data(), fresh.size());
    }
  };
  return kernel;
}

}  // namespace lowerdeck::device
