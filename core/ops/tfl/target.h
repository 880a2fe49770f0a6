#pragma once

namespace lowerdeck {

// Which operators and types may be written.
enum class Target { Litert, Micro };

}  // namespace lowerdeck
