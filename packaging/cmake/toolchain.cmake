set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# The time goes into the modules marked HOT, which get -O3; for the rest -O1 shortens the first
# build. When it optimizes, GCC 12 takes copies of std::optional for uninitialized reads.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -Wno-maybe-uninitialized")
set(LOWERDECK_HOT_LEVEL -O3 CACHE STRING "How far the modules marked HOT are optimized")
# The fastest to compile: only the modules marked HOT are optimized.
set(CMAKE_CXX_FLAGS_QUICK "-O0 -D_GLIBCXX_ASSERTIONS")

# A fused multiply-add would change scales and multipliers in their last bit.
add_compile_options(-ffp-contract=off)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
