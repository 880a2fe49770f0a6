#include <cmath>
#include "core/rules/expand/expansion.h"

namespace lowerdeck::expansion {

// ONNX's Attention, and ONNX Runtime's own attention operators.
namespace {

void declineInputs(const Call& call, std::initializer_list<size_t> inputs) {
  for (const size_t input : inputs) {
    if (call.has(input))
      Call::decline("Its input '{}' is not supported.", call.graph.value(call[input]).name);
  }
}

// [batch, length, heads * size] to [batch, heads, length, size], and back.
Expr inHeads(const Expr& x, int64_t heads) {
  const int64_t width = x.rank() == 3 ? x.type().shape[2] : kFreeDim;
  if (width == kFreeDim || width % heads != 0)
    Call::decline("{} does not divide into {} heads.", shapeText(x.type().shape), heads);
  return x.reshape({0, 0, heads, width / heads}).transpose({0, 2, 1, 3});
}

Expr headsJoined(const Expr& x, int64_t width) {
  return x.transpose({0, 2, 1, 3}).reshape({0, 0, width});
}

Expr scoresOf(const Call& call, const Expr& queries, const Expr& keys, int64_t headSize) {
  const float scale = call.op.getFloat("scale", 0);
  return queries.apply("MatMul", {keys.transpose({0, 1, 3, 2})}) *
         (scale != 0 ? scale : 1 / std::sqrt(headSize));
}

// `mask` is the number of keys of each row of the batch, or has a 1 for each key that counts.
Expr attend(const Call& call, const Expr& queries, const Expr& keys, const Expr& values,
            size_t mask, size_t bias) {
  Expr scores = scoresOf(call, queries, keys, queries.type().shape.at(3));
  const Expr positions = keys.size(2).range();
  if (call.has(bias)) scores = scores + call[bias];
  if (call.has(mask)) {
    const int64_t rank = call[mask].rank();
    if (rank > 3 || (rank == 1 && !unified(call[mask].type().shape, {call[0].type().shape.at(0)})))
      Call::decline("Its mask is {}.", shapeText(call[mask].type().shape));
    const Expr given = call[mask].to(ElementType::Int64);
    const Expr counts = rank == 1 ? positions < given.along(0, 4)
                                  : 0 < given.unsqueeze(rank == 2 ? Ints{1, 2} : Ints{1});
    scores =
        scores + where(counts, scores.number(0), call.op.getFloat("mask_filter_value", -10000));
  }
  if (call.op.getInt("unidirectional", 0) != 0) {
    const Expr own = queries.size(2).range().along(0, 2) + (keys.size(2) - queries.size(2));
    scores = where(positions <= own, scores, std::numeric_limits<float>::lowest());
  }
  const Shape& heads = values.type().shape;
  return headsJoined(scores.apply("Softmax").apply("MatMul", {values}), heads.at(1) * heads.at(3));
}

// What is added to the scores, and whether each query has a key left. Both may be missing.
std::array<std::optional<Expr>, 2> attentionBias(const Call& call, const Expr& queries,
                                                 const Expr& keys) {
  const Expr positions = keys.size(2).range();
  std::optional<Expr> allowed;
  std::optional<Expr> added;
  const auto require = [&](const Expr& more) { allowed = allowed ? *allowed & more : more; };
  if (call.has(3)) {
    Expr mask = call[3];
    // Keys beyond a short mask are hidden.
    if (const int64_t length = mask.type().shape.at(call.axisOf(3, -1));
        length != kFreeDim && keys.type().shape[2] > length) {
      mask = mask.gather(positions.apply("Min", {static_cast<double>(length - 1)}), -1);
      require(positions < static_cast<double>(length));
    }
    if (mask.element() != ElementType::Bool) added = mask.to(queries.element());
    require(added ? -std::numeric_limits<double>::infinity() < *added : mask);
  }
  if (call.has(6)) require(positions < call[6].along(0, 4));
  const bool mayHideAll = allowed.has_value();
  if (call.op.getInt("is_causal", 0) != 0) {
    const Expr earlier = call.has(4)   ? call[4].size(2)
                         : call.has(6) ? call[6].along(0, 4) - queries.size(2)
                                       : positions.number(0);
    require(positions <= queries.size(2).range().along(0, 2) + earlier);
  }
  if (!allowed) return {};
  const Expr bias =
      where(*allowed, added.value_or(queries.number(0)), std::numeric_limits<float>::lowest());
  if (!mayHideAll) return {bias};
  return {bias, allowed->to(queries.element()).reduce("ReduceMax", {-1}, true)};
}

// The definition in libonnx predates the specification's rules for hidden rows and for the offset
// of a causal mask.
Exprs standardAttention(const Call& call) {
  const bool isJoined = call[0].rank() == 3;
  Exprs parts;
  for (const size_t input : {0, 1, 2}) {
    const Expr own =
        isJoined ? inHeads(call[input], call.count(input == 0 ? "q_num_heads" : "kv_num_heads"))
                 : call[input];
    if (own.rank() != 4) Call::decline("Its inputs must have rank 3 or 4.");
    parts.push_back(input > 0 && call.has(3 + input) ? concat({call[3 + input], own}, 2) : own);
  }
  const Shape queries = parts[0].type().shape;
  const int64_t shared = parts[1].type().shape[1];
  if (std::min({queries[1], queries[3], shared}) < 1 || queries[1] % shared != 0)
    Call::decline("Its heads and their size are not fixed, or do not fit.");
  Ints heads = identityPermutation(queries[1]);
  for (int64_t& head : heads) head /= queries[1] / shared;
  const auto forEachQuery = [&](const Expr& x) {
    return shared == queries[1] ? x : x.gather(x.list(heads), 1);
  };

  // A narrower type cannot hold the score of a hidden key.
  const Expr asked = parts[0].to(ElementType::Float32);
  Exprs stages{scoresOf(call, asked, forEachQuery(parts[1]).to(ElementType::Float32), queries[3])};
  const float cap = call.op.getFloat("softcap", 0);
  stages.push_back(cap > 0 ? (stages[0] / cap).apply("Tanh") * cap : stages[0]);
  const auto [bias, seesAny] = attentionBias(call, asked, parts[1]);
  stages.push_back(bias ? stages[1] + *bias : stages[1]);
  stages.push_back(seesAny ? stages[2].apply("Softmax") * *seesAny : stages[2].apply("Softmax"));
  const Expr mixed = stages[3].to(parts[2].element()).apply("MatMul", {forEachQuery(parts[2])});
  const int64_t shown = call.op.getInt("qk_matmul_output_mode", 0);
  if (shown < 0 || shown > 3) Call::decline("Its qk_matmul_output_mode is {}.", shown);
  return {
      isJoined ? headsJoined(mixed, elementCount({queries[1], parts[2].type().shape[3]})) : mixed,
      parts[1], parts[2], stages[shown].to(parts[0].element())};
}

// One matrix gives the queries, keys and values.
Exprs packedAttention(const Call& call) {
  declineInputs(call, {4, 6});
  if (call.op.getInt("do_rotary", 0) != 0) Call::decline("It has rotary positions.");
  const Ints widths = call.op.getInts("qkv_hidden_sizes", Ints(3, call.fixedSize(1, 1) / 3));
  if (widths.size() != 3) Call::decline("Its qkv_hidden_sizes are not three.");
  Exprs parts;
  for (int64_t start = 0; const int64_t width : widths) {
    Expr part = call[0].apply("MatMul", {call[1].slice(1, start, start + width)});
    if (call.has(2)) part = part + call[2].slice(0, start, start + width);
    parts.push_back(inHeads(part, call.count("num_heads")));
    start += width;
  }
  return {attend(call, parts[0], parts[1], parts[2], 3, 5)};
}

Exprs multiHeadAttention(const Call& call) {
  declineInputs(call, {8, 9});
  Exprs parts;
  for (int64_t start = 0; const size_t input : {0, 1, 2}) {
    Expr part = call[input];
    if (input > 0 && part.rank() == 4) {
      declineInputs(call, {3});
    } else {
      const int64_t first = std::exchange(start, start + call.fixedSize(input, 2));
      part = inHeads(call.has(3) ? part + call[3].slice(0, first, start) : part,
                     call.count("num_heads"));
    }
    parts.push_back(input > 0 && call.has(5 + input) ? concat({call[5 + input], part}, 2) : part);
  }
  return {attend(call, parts[0], parts[1], parts[2], 4, 5), parts[1], parts[2]};
}

// Turns pairs of features by the angles of their positions, which are [batch, length].
Expr rotated(const Call& call, const Expr& heads, const Expr& positions, size_t tables,
             bool isInterleaved) {
  const int64_t size = heads.type().shape.at(3);
  const int64_t pairs = call.op.getInt("rotary_embedding_dim", 0) > 0
                            ? call.op.getInt("rotary_embedding_dim", 0) / 2
                            : call.fixedSize(tables, 1);
  if (2 * pairs > size) Call::decline("It turns {} features of {}.", 2 * pairs, size);
  const Expr cosines = call[tables].gather(positions).slice(2, 0, pairs).unsqueeze({1});
  const Expr sines = call[tables + 1].gather(positions).slice(2, 0, pairs).unsqueeze({1});
  const Expr first = isInterleaved ? heads.slice(3, 0, 2 * pairs, 2) : heads.slice(3, 0, pairs);
  const Expr second =
      isInterleaved ? heads.slice(3, 1, 2 * pairs, 2) : heads.slice(3, pairs, 2 * pairs);
  Exprs parts{first * cosines - second * sines, first * sines + second * cosines};
  if (2 * pairs < size) parts.push_back(heads.slice(3, 2 * pairs));
  if (!isInterleaved) return concat(parts, 3);
  Ints order = identityPermutation(size);
  for (int64_t i = 0; i < 2 * pairs; ++i) order[i] = i / 2 + i % 2 * pairs;
  return concat(parts, 3).gather(heads.list(order), 3);
}

Exprs rotaryEmbedding(const Call& call) {
  if (call.op.getFloat("scale", 1) != 1 || call.op.getInt("is_packed_batching", 0) != 0)
    Call::decline("It has a scale or a packed batch.");
  const bool isJoined = call[0].rank() == 3;
  const int64_t width = call.fixedSize(0, -1);
  const int64_t count = call.op.getInt("num_heads", 0);
  const Expr heads =
      isJoined ? inHeads(call[0],
                         count > 0 ? count
                                   : std::max<int64_t>(
                                         width / std::max<int64_t>(2 * call.fixedSize(2, 1), 1), 1))
               : call[0];
  // One number is the first position.
  const Expr positions =
      call[1].rank() == 2 ? call[1] : (call[1] + heads.size(2).range()).along(1, 2);
  const Expr result = rotated(call, heads, positions, 2, call.op.getInt("interleaved", 0) != 0);
  return {isJoined ? headsJoined(result, width) : result};
}

// Causal attention on a cache, in which neighbouring query heads share a key head.
Exprs groupQueryAttention(const Call& call) {
  declineInputs(call, {9, 10, 11, 12, 13});
  if (call.op.getFloat("softcap", 0) != 0 || call.op.getInt("smooth_softmax", 0) > 0 ||
      call.op.getInt("local_window_size", -1) > 0)
    Call::decline("It has a softcap, a smooth softmax or a local window.");
  const int64_t heads = call.count("num_heads");
  const int64_t shared = call.count("kv_num_heads");
  if (heads % shared != 0) Call::decline("{} heads do not divide into {} groups.", heads, shared);
  const int64_t size = call.fixedSize(0, 2) / (call.has(1) ? heads : heads + 2 * shared);
  const auto part = [&](size_t input, int64_t first, int64_t count) {
    return inHeads(
        call.has(1) ? call[input] : call[0].slice(2, first * size, (first + count) * size), count);
  };
  Exprs parts{part(0, 0, heads), part(1, heads, shared), part(2, heads + shared, shared)};

  // Input 5 has the last position of each row, and input 6 the length of the longest.
  const Expr length = call[0].size(1);
  const Expr total = call[6].to(ElementType::Int64).reshape(Shape{1});
  const Expr last = call[5].to(ElementType::Int64).along(0, 2);
  const Expr positions = (last + 1 - length).apply("Max", {0}) + length.range();
  for (size_t i = 0; i < 2 && call.op.getInt("do_rotary", 0) != 0; ++i)
    parts[i] = rotated(call, parts[i], positions, 7, call.op.getInt("rotary_interleaved", 0) != 0);
  for (size_t i = 1; i < 3 && call.has(3); ++i) {
    const Expr missing = (total - call[2 + i].size(2)).apply("Max", {0});
    const Expr room =
        call[2 + i].apply("Pad", {concat({total.list(Ints(6)), missing, total.list({0})})});
    parts[i] = writtenAt(room, parts[i], positions, 2);
  }

  Ints owners = identityPermutation(heads);
  for (int64_t& owner : owners) owner /= heads / shared;
  const Expr keys = parts[1].size(2).range();
  const Expr counts = keys <= positions.apply("Min", {last}).unsqueeze({1, 3});
  const Expr scores = scoresOf(call, parts[0], parts[1].gather(keys.list(owners), 1), size);
  const Expr weights = where(counts, scores, std::numeric_limits<float>::lowest()).apply("Softmax");
  return {
      headsJoined(weights.apply("MatMul", {parts[2].gather(keys.list(owners), 1)}), heads * size),
      parts[1], parts[2]};
}

}  // namespace

Expansions attentionExpansions() {
  const std::string prefix = "onnx.com.microsoft.";
  return {
      {"onnx.Attention", {standardAttention}},

      {prefix + "Attention",
       {packedAttention,
        "do_rotary mask_filter_value num_heads qkv_hidden_sizes scale unidirectional"}},
      {prefix + "MultiHeadAttention",
       {multiHeadAttention, "mask_filter_value num_heads scale unidirectional"}},
      {prefix + "RotaryEmbedding",
       {rotaryEmbedding, "interleaved is_packed_batching num_heads rotary_embedding_dim scale"}},
      {prefix + "GroupQueryAttention",
       {groupQueryAttention,
        "do_rotary kv_num_heads local_window_size num_heads rotary_interleaved scale "
        "smooth_softmax softcap"}}};
}

}  // namespace lowerdeck::expansion
