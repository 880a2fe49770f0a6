#include "core/tflite/boards/arena_estimate.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "core/tflite/boards/cmsis_scratch.h"
#include "core/tflite/boards/occupancy.h"
#include "core/tflite/ops/batch_matmul.h"
#include "core/tflite/ops/lstm.h"

namespace lowerdeck {
namespace {

constexpr int64_t kArenaAlignment = 16;

// The sizes of TFLite Micro's own records, with 8-byte pointers. With 4-byte ones the first three
// are half as large; the others are then counted as if they stayed.
constexpr int64_t kTensorRecord = 24;
constexpr int64_t kPortRecord = 96;  // A full tensor with its scale and zero point.
constexpr int64_t kNodeRecord = 64;
constexpr int64_t kAllocatorRecords = 520;
constexpr int64_t kScratchRecord = 8;
constexpr int64_t kMultiplierRecord = 8;  // A multiplier and a shift.
constexpr int64_t kPlanningTensorRecord = 32;
constexpr int64_t kPlanningBufferRecord = 40;
constexpr int64_t kPreparingBytes = 1024;  // Full tensors for one operator's inputs and outputs.

// Bytes that must stay put from one moment to another, both included. Moment 0 comes before the
// first operator.
struct ArenaBuffer {
  int64_t bytes = 0;
  int64_t first = 0;
  int64_t last = 0;
  ValueId value = ValueId::None;

  auto operator<=>(const ArenaBuffer&) const = default;
};

int64_t alignedBytes(int64_t bytes) {
  return (bytes + kArenaAlignment - 1) / kArenaAlignment * kArenaAlignment;
}

int64_t tensorBytes(const TensorType& type) {
  return elementCount(type.shape) * sizeOf(type.element);
}

// The buffers that a kernel asks for while it runs.
Ints scratchOf(const Graph& graph, const Node& node, tfl::Builtin builtin) {
  const TensorType& output = graph.type(node.output());
  Ints scratch;
  for (const ValueId input : node.reads()) {
    const TensorType& type = graph.type(input);
    if (type.element == ElementType::Int4) scratch.push_back(elementCount(type.shape));
  }
  const int64_t sums = elementCount(output.shape);
  if (output.quant && builtin == tfl::Builtin::TRANSPOSE_CONV) {
    scratch.push_back(sums * (output.element == ElementType::Int16 ? 8 : 4));
  } else if (output.quant && (builtin == tfl::Builtin::MEAN || builtin == tfl::Builtin::SUM)) {
    scratch.push_back(sums * 4);
  } else if (builtin == tfl::Builtin::UNIDIRECTIONAL_SEQUENCE_LSTM) {
    scratch.assign(4, tensorBytes(graph.type(node.input(tfl::SequenceLstm::kCellState))));
  }
  return scratch;
}

// An operator's parsed options and its kernel's own record.
int64_t kernelRecordOf(tfl::Builtin builtin) {
  using enum tfl::Builtin;
  static const std::map<tfl::Builtin, int64_t> records{
      {ADD, 72},
      {SUB, 72},
      {MUL, 48},
      {SQUARED_DIFFERENCE, 128},
      {PRELU, 32},
      {CONV_2D, 96},
      {DEPTHWISE_CONV_2D, 96},
      {TRANSPOSE_CONV, 128},
      {FULLY_CONNECTED, 96},
      {BATCH_MATMUL, 192},
      {AVERAGE_POOL_2D, 72},
      {MAX_POOL_2D, 72},
      {MEAN, 56},
      {SUM, 56},
      {REDUCE_MAX, 56},
      {REDUCE_MIN, 56},
      {SOFTMAX, 88},
      {CONCATENATION, 48},
      {RESHAPE, 40},
      {PAD, 64},
      {PADV2, 64},
      {STRIDED_SLICE, 112},
      {QUANTIZE, 32},
      {DEQUANTIZE, 32},
      {UNIDIRECTIONAL_SEQUENCE_LSTM, 784},
      {ELU, 256},
  };
  const auto found = records.find(builtin);
  return found == records.end() ? 16 : found->second;
}

// What a kernel works out once, and keeps.
int64_t preparedBytesOf(const Graph& graph, const Node& node, tfl::Builtin builtin) {
  const auto bytesAt = [&](size_t input) {
    return alignedBytes(tensorBytes(graph.type(node.input(input))));
  };
  const TensorType& output = graph.type(node.output());
  const auto multipliers = [&] {
    return 2 * alignedBytes(output.shape.back() * kMultiplierRecord / 2);
  };
  using enum tfl::Builtin;
  switch (builtin) {
    case CONV_2D:
    case DEPTHWISE_CONV_2D:
    case TRANSPOSE_CONV:
      return multipliers();
    case FULLY_CONNECTED: {
      const std::optional<QuantParams>& weights = graph.type(node.input(1)).quant;
      return weights && weights->perChannel() ? multipliers() : 0;
    }
    case BATCH_MATMUL: {
      const auto& product = *node.as<tfl::BatchMatMul>();
      return (product.adjointX ? bytesAt(0) : 0) + (product.adjointY ? 0 : bytesAt(1));
    }
    case UNIDIRECTIONAL_SEQUENCE_LSTM:
      return bytesAt(tfl::SequenceLstm::kHiddenState) + bytesAt(tfl::SequenceLstm::kCellState);
    case SOFTMAX:  // Two tables of 513 entries.
      return graph.type(node.input(0)).element == ElementType::Int16 ? 2 * alignedBytes(513 * 2)
                                                                     : 0;
    default:
      return 0;
  }
}

// In the order of the file's tensors, which breaks the planner's ties.
std::vector<ArenaBuffer> activationsOf(const Graph& graph, const std::vector<const Node*>& order) {
  std::vector<ArenaBuffer> buffers;
  std::unordered_map<ValueId, size_t> indices(graph.nodeCount());
  const auto touch = [&](ValueId id, int64_t moment) {
    if (id == ValueId::None || graph.constant(id)) return;
    const auto [entry, isNew] = indices.try_emplace(id, buffers.size());
    if (isNew) buffers.push_back({arenaBytesOf(graph.type(id)), moment, moment, id});
    buffers[entry->second].last = moment;
  };
  for (const Port& port : graph.inputs()) touch(port.value, 0);
  for (int64_t index = 0; index < std::ssize(order); ++index) {
    for (const ValueId id : order[index]->inputs) touch(id, index + 1);
    for (const ValueId id : order[index]->outputs) touch(id, index + 1);
  }
  for (const Port& port : graph.outputs()) touch(port.value, std::ssize(order));
  return buffers;
}

// Largest first, and of equal ones the last; each goes into the lowest gap that holds it.
int64_t plannedBytesOf(std::vector<ArenaBuffer> buffers) {
  std::ranges::reverse(buffers);
  std::ranges::stable_sort(buffers, std::greater(), &ArenaBuffer::bytes);
  if (buffers.empty()) return 0;
  Occupancy occupancy(std::ranges::max(buffers, {}, &ArenaBuffer::last).last + 1);
  int64_t end = 0;
  for (const ArenaBuffer& buffer : buffers)
    end = std::max(end, occupancy.place(buffer.bytes, buffer.first, buffer.last) + buffer.bytes);
  return end;
}

std::vector<ArenaMoment> momentsOf(const std::vector<ArenaBuffer>& buffers,
                                   const std::vector<const Node*>& order) {
  Ints live(order.size() + 2);
  for (const ArenaBuffer& buffer : buffers) {
    live[buffer.first] += buffer.bytes;
    live[buffer.last + 1] -= buffer.bytes;
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  std::vector<ArenaMoment> moments;
  moments.reserve(order.size());
  for (const Node* node : order) moments.push_back({node->id, live[moments.size() + 1]});
  return moments;
}

void findPeak(ArenaEstimate& estimate, const std::vector<ArenaBuffer>& buffers) {
  const auto peak = std::ranges::max_element(estimate.moments, {}, &ArenaMoment::liveBytes);
  if (peak == estimate.moments.end()) return;
  estimate.peak = *peak;
  const int64_t moment = peak - estimate.moments.begin() + 1;
  for (const ArenaBuffer& buffer : buffers) {
    if (buffer.first <= moment && moment <= buffer.last)
      estimate.atPeak.push_back({buffer.value, buffer.bytes});
  }
  std::ranges::stable_sort(estimate.atPeak, std::greater(), &ArenaTensor::bytes);
}

struct ArenaNeeds {
  std::vector<ArenaBuffer> buffers;
  int64_t persistentBytes = 0;
  int64_t planningBytes = 0;  // The planner's own records, which lie where activations later go.
};

// `buffers` are the activations.
ArenaNeeds arenaNeedsOf(const Graph& graph, std::vector<ArenaBuffer> buffers,
                        BoardKernels kernels) {
  const std::vector<const Node*> order = graph.executionOrder();
  int64_t persistent = kTensorRecord * graph.valueCount() +
                       kPortRecord * (std::ssize(graph.inputs()) + std::ssize(graph.outputs())) +
                       kNodeRecord * std::ssize(order);
  persistent = kAllocatorRecords + persistent / (kernels == BoardKernels::Host ? 1 : 2);
  for (int64_t index = 0; index < std::ssize(order); ++index) {
    const Node& node = *order[index];
    const std::optional<tfl::Builtin> builtin = tfl::builtinOf(node.op);
    if (!builtin) continue;
    persistent += kernelRecordOf(*builtin) + preparedBytesOf(graph, node, *builtin);
    Ints scratch = scratchOf(graph, node, *builtin);
    const CmsisMemory cmsis = cmsisMemoryOf(graph, node, kernels);
    if (cmsis.scratch > 0) scratch.push_back(cmsis.scratch);
    persistent += alignedBytes(cmsis.persistent);
    for (const int64_t bytes : scratch) {
      buffers.push_back({alignedBytes(bytes), index + 1, index + 1});
      persistent += kScratchRecord;
    }
  }
  const int64_t planning = kPlanningTensorRecord * graph.valueCount() +
                           kPlanningBufferRecord * std::ssize(buffers) + kPreparingBytes;
  return {std::move(buffers), persistent, planning};
}

}  // namespace

int64_t arenaBytesOf(const TensorType& type) { return alignedBytes(tensorBytes(type)); }

ArenaEstimate estimateArena(const Graph& graph, BoardKernels kernels) {
  const std::vector<const Node*> order = graph.executionOrder();
  const auto [buffers, persistent, planning] =
      arenaNeedsOf(graph, activationsOf(graph, order), kernels);
  ArenaEstimate estimate{plannedBytesOf(buffers), persistent, momentsOf(buffers, order)};
  findPeak(estimate, buffers);
  return estimate;
}

int64_t arenaToReserve(const Graph& graph) {
  constexpr int64_t kKilobyte = 1024;
  const std::vector<ArenaBuffer> activations = activationsOf(graph, graph.executionOrder());
  std::map<std::vector<ArenaBuffer>, int64_t> plans;  // Builds often ask for the same buffers.
  int64_t most = 0;
  for (const BoardKernelsInfo& build : kBoardKernels) {
    auto [buffers, persistent, planning] = arenaNeedsOf(graph, activations, build.kernels);
    const auto [plan, isNew] = plans.try_emplace(std::move(buffers));
    if (isNew) plan->second = plannedBytesOf(plan->first);
    most = std::max(most, std::max(plan->second, planning) + persistent);
  }
  // The estimates are good to a tenth.
  return (most + most / 10) / kKilobyte * kKilobyte + 2 * kKilobyte;
}

}  // namespace lowerdeck
