# How the kernels are compiled, here and for tests/aarch64.sh.
function(lowerdeck_kernel_options target)
  set(simd ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fast/simd)
  # Highway compiles these once for each instruction set. Left out are the sets that would give the
  # same loops as another, and those whose vectors have no fixed size.
  set_source_files_properties(${simd}/element_loops.cpp ${simd}/product_loops.cpp
    PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_compile_definitions(${target} PRIVATE
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE|HWY_RVV)")
  # GCC's partial redundancy elimination keeps a second copy of each vector of sums that is read as
  # another type, and its reassociation and replacement of temporaries make many products before
  # they add one. The inner loops then run out of registers.
  set_source_files_properties(${simd}/product_loops.cpp PROPERTIES COMPILE_OPTIONS
    "$<$<CXX_COMPILER_ID:GNU>:-fno-tree-pre;-fno-tree-reassoc;-fno-tree-ter>")
endfunction()
