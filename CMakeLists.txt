cmake_minimum_required(VERSION 3.25)

# pip builds in a copy of the source, which has no .deps/ yet.
if(SKBUILD)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${CMAKE_COMMAND} -E env
    PYTHON=${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/packaging/setup.sh pip)
endif()

project(Lowerdeck VERSION 0.2.0 LANGUAGES CXX)

option(LOWERDECK_TESTS "Build the tests" OFF)
option(LOWERDECK_PYTHON "Build the Python package" OFF)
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
