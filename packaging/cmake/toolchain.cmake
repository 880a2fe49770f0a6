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
# The level that compiles soonest.
set(LOWERDECK_COLD_LEVEL $<$<CONFIG:Release>:-Og>)
# The fastest to compile: only the modules marked HOT are optimized.
set(CMAKE_CXX_FLAGS_QUICK "-O0 -D_GLIBCXX_ASSERTIONS")
# Headers and their templates take most of the compiler's time, so few large units build sooner.
# Small ones are ready sooner after an edit.
if(NOT DEFINED LOWERDECK_UNIT_PER_FOLDER)
  string(COMPARE EQUAL ${CMAKE_BUILD_TYPE} Quick LOWERDECK_UNIT_PER_FOLDER)
endif()

# A unit takes up to 2 GB. With that much, GCC seldom stops to collect its garbage.
cmake_host_system_information(RESULT machine QUERY NUMBER_OF_LOGICAL_CORES TOTAL_PHYSICAL_MEMORY)
list(POP_FRONT machine cores megabytes)
if(EXISTS /sys/fs/cgroup/memory.max)  # A container's limit.
  file(STRINGS /sys/fs/cgroup/memory.max limit REGEX "^[0-9]+$")
  if(limit AND limit LESS ${megabytes}000000)
    math(EXPR megabytes "${limit} >> 20")
  endif()
endif()
math(EXPR jobs "${megabytes} / 2500")
if(jobs GREATER cores)
  set(jobs ${cores})
elseif(jobs EQUAL 0)
  set(jobs 1)
endif()
set(CMAKE_JOB_POOLS compiling=${jobs})
set(CMAKE_JOB_POOL_COMPILE compiling)
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)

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
