find_package(GTest REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support
  PUBLIC core_project core_drawing GTest::gmock PRIVATE ONNX::onnx protobuf::libprotobuf)
target_compile_definitions(test_support PUBLIC LOWERDECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(test_support PUBLIC -O0)
lowerdeck_unity_by_folder(test_support ${support_sources})

# One program for each folder under core/: tests/core/rules becomes rules_tests.
file(GLOB suites CONFIGURE_DEPENDS LIST_DIRECTORIES true core/*)
foreach(suite IN LISTS suites)
  cmake_path(GET suite FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gtest_main)
  lowerdeck_unity_by_folder(${name}_tests ${sources})
  add_test(NAME ${name} COMMAND ${name}_tests)
endforeach()
