#pragma once

namespace lowerdeck {

// Which kernels run a model. Their results are the same, bit for bit.
enum class KernelSet {
  Fast,       // Vectorized, and the reference kernels for what is rare.
  Reference,  // Plain loops.
};

}  // namespace lowerdeck
