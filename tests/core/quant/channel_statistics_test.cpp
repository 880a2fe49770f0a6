#include "core/quant/channel_statistics.h"

#include "core/quant/layers.h"
#include "tests/support/int8.h"

namespace lowerdeck {
namespace {

using testing::ElementsAre;

// The input has scale 1. Channel 1 reaches 127 * 255, so the output has scale 127.
test::Int8Conversion sevenChannels() {
  return test::convertToInt8(R"(
    g (float[1,2] x) => (float[1,7] y)
      <float[7,2] w = {7.9375, 1.015625,  127, 0,  0, 0,  0.01, 0.01,  7.9375, 0,  7.9375, 0,
                       1e-9, 0},
       float[7] b = {2, 0, 0, 0, 0, 0, 50}> {
      y = Gemm<transB = 1>(x, w, b)
    })",
                             {{0, 0}, {255, 255}});
}

TEST(QuantizedLayers, GiveScalesAndCosts) {
  const test::Int8Conversion conversion = sevenChannels();
  const std::vector<QuantizedLayer> layers = quantizedLayers(conversion.graph());
  ASSERT_EQ(layers.size(), 1U);
  const QuantizedLayer& layer = layers[0];
  ASSERT_EQ(layer.inputs.size(), 1U);
  EXPECT_EQ(layer.inputs[0].scale, 1);
  EXPECT_EQ(layer.inputs[0].zeroPoint, -128);
  EXPECT_EQ(layer.output.high, 127 * 255);
  EXPECT_EQ(layer.output.floatValue, conversion.floatGraph.outputs()[0].value);
  EXPECT_EQ(layer.channels, 7);
  EXPECT_EQ(layer.multiplyAdds, 14);
  EXPECT_EQ(layer.weightBytes, 14 + 7 * 4);
  EXPECT_EQ(layer.floatWeightBytes, 21 * 4);
}

TEST(ChannelStatistics, ShowWhatTheDeviceHolds) {
  const test::Int8Conversion conversion = sevenChannels();
  const NodeId node = quantizedLayers(conversion.graph()).at(0).node;
  const ChannelStatistics first =
      channelStatistics(conversion.graph(), node, conversion.floatGraph).at(0);
  EXPECT_EQ(first.scale, 1.0F / 16);
  EXPECT_EQ(first.rangeUsed, 1);
  EXPECT_EQ(first.bias, 32);
  EXPECT_EQ(first.multiplier, 1082196484);  // 1 / (16 * 127) = 64 / 127 * 2^-10
  EXPECT_EQ(first.shift, -10);
  EXPECT_NEAR(*first.sqnrDb, 54.19, 0.01);  // (7.9375^2 + 1.015625^2) / (1 / 64)^2

  const ChannelWeights weights = channelWeights(conversion.graph(), node, 0, conversion.floatGraph);
  EXPECT_THAT(weights.original, ElementsAre(7.9375F, 1.015625F));
  EXPECT_THAT(weights.dequantized, ElementsAre(7.9375F, 1));
}

TEST(ChannelStatistics, NoteUnusualChannels) {
  const test::Int8Conversion conversion = sevenChannels();
  const NodeId node = quantizedLayers(conversion.graph()).at(0).node;
  std::vector<std::string_view> notes;
  for (const auto& channel : channelStatistics(conversion.graph(), node, conversion.floatGraph)) {
    notes.push_back(nameOf(channel.note));
  }
  EXPECT_THAT(notes, ElementsAre("", "outlier", "dead", "near dead", "", "", "widened"));
}

TEST(ChannelStatistics, DoWithoutFloatWeights) {
  const Graph graph = sevenChannels().graph();
  const NodeId node = quantizedLayers(graph).at(0).node;
  EXPECT_FALSE(channelStatistics(graph, node, graph).at(0).sqnrDb);
  EXPECT_TRUE(channelWeights(graph, node, 0, graph).original.empty());
}

}  // namespace
}  // namespace lowerdeck
