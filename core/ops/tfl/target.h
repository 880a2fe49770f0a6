#pragma once

namespace lowerdeck {

// Which operators and types may be written.
enum class Target {
  Litert,
  Micro,
  Neuropilot,  // LiteRT's operators, asymmetric weights and MTKEXT_FULLY_CONNECTED
};

}  // namespace lowerdeck
