# The kernels and their tests alone, for tests/aarch64.sh. Of other libraries they need only headers.
cmake_minimum_required(VERSION 3.25)
project(LowerdeckKernels LANGUAGES CXX)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
set(LOWERDECK_UNIT_PER_FOLDER ON)
include(${root}/packaging/cmake/toolchain.cmake)
include(${root}/packaging/cmake/module.cmake)
include(${root}/core/kernels/options.cmake)
set(googletest /usr/src/googletest)

include_directories(${root})
include_directories(SYSTEM ${root}/.deps/include ${googletest}/googletest/include
  ${googletest}/googlemock/include)
add_compile_definitions(FMT_HEADER_ONLY HWY_STATIC_DEFINE)
# The linker drops the parts of core/tensor that would need the rest of the project.
add_compile_options(-ffunction-sections -fdata-sections)
set_directory_properties(PROPERTIES LINK_OPTIONS "-Wl,--gc-sections")

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${root}/core/kernels/*.cpp)
add_library(kernels OBJECT ${kernels})
target_compile_options(kernels PRIVATE ${LOWERDECK_HOT_LEVEL}
  -Wall -Wextra -Wno-missing-field-initializers -Werror)
lowerdeck_unity(kernels ${kernels})
lowerdeck_kernel_options(kernels)

file(GLOB sources CONFIGURE_DEPENDS ${root}/core/tensor/*.cpp ${root}/tests/core/kernels/*.cpp)
add_executable(kernels_tests ${sources} highway_library.cpp ${root}/core/tensor/simd/float_loops.cpp
  ${googletest}/googletest/src/gtest-all.cc ${googletest}/googlemock/src/gmock-all.cc
  ${googletest}/googletest/src/gtest_main.cc)
lowerdeck_unity(kernels_tests ${sources})
target_compile_options(kernels_tests PRIVATE -O0)
set_source_files_properties(${root}/core/tensor/simd/float_loops.cpp
  PROPERTIES COMPILE_DEFINITIONS HWY_COMPILE_ONLY_STATIC)
target_include_directories(kernels_tests PRIVATE ${googletest}/googletest ${googletest}/googlemock)
target_link_libraries(kernels_tests PRIVATE kernels)
