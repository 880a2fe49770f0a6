cmake_minimum_required(VERSION 3.25)
project(Lowerdeck VERSION 0.1.0 LANGUAGES CXX)

option(LOWERDECK_TESTS "Build the tests" OFF)
option(LOWERDECK_WERROR "Treat warnings in the product's source as errors" OFF)

include(packaging/cmake/toolchain.cmake)
include(packaging/cmake/dependencies.cmake)
include(packaging/cmake/module.cmake)

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
include(packaging/cmake/install.cmake)
if(LOWERDECK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
