// The few functions of Highway's library that its headers call, so that the headers of the usual
// build serve for AArch64 too. QEMU's largest processor has every instruction set.

#include <hwy/aligned_allocator.h>
#include <hwy/targets.h>

#include <cstdio>
#include <cstdlib>

namespace hwy {
namespace {

int64_t targetsUnderTest = 0;

}  // namespace

int64_t SupportedTargets() { return targetsUnderTest != 0 ? targetsUnderTest : HWY_ALL_NEON; }

void SetSupportedTargetsForTest(int64_t targets) {
  targetsUnderTest = targets;
  GetChosenTarget().DeInit();
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

void* AllocateAlignedBytes(size_t size, AllocPtr, void*) {
  return std::aligned_alloc(HWY_ALIGNMENT, RoundUpTo(size, HWY_ALIGNMENT));
}

void FreeAlignedBytes(const void* memory, FreePtr, void*) { std::free(const_cast<void*>(memory)); }

void Abort(const char* file, int line, const char* format, ...) {
  std::fprintf(stderr, "%s:%d: %s\n", file, line, format);
  std::abort();
}

}  // namespace hwy
