#pragma once

#include <vector>

#include "core/graph/outcome.h"
#include "core/quant/equalization/channel_factors.h"

namespace lowerdeck {

Outcome equalizeChannels(const Graph& graph, const ChannelGroup& group,
                         const ChannelFactors& chosen);

}  // namespace lowerdeck
