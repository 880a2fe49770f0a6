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
add_custom_target(core_suites)
foreach(suite IN LISTS suites)
  cmake_path(GET suite FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gtest_main)
  lowerdeck_unity_by_folder(${name}_tests ${sources})
  add_test(NAME ${name} COMMAND ${name}_tests)
  add_dependencies(core_suites ${name}_tests)
endforeach()
target_link_libraries(tensor_tests PRIVATE hwy::hwy)
foreach(name advise board diff)
  target_link_libraries(${name}_tests PRIVATE core_${name})
endforeach()

# The window's tests click and type, so they get a display of their own.
find_package(Qt6 REQUIRED COMPONENTS Test)
file(GLOB_RECURSE ui_sources CONFIGURE_DEPENDS ui/*.cpp)
add_executable(ui_tests ${ui_sources})
target_link_libraries(ui_tests PRIVATE test_support ui_shell Qt6::Test)
add_dependencies(ui_tests lowerdeck lowerdeck-cli)
lowerdeck_unity_by_folder(ui_tests ${ui_sources})
add_test(NAME ui COMMAND xvfb-run -a -s "-screen 0 1440x900x24" $<TARGET_FILE:ui_tests>
  --gtest_brief=1)
set_tests_properties(ui PROPERTIES ENVIRONMENT QT_QPA_PLATFORM=xcb COST 1000)

add_custom_target(benchmarks DEPENDS lowerdeck-cli)
foreach(name graph stepping inference)
  add_executable(${name}_benchmark benchmarks/${name}_benchmark.cpp)
  add_dependencies(benchmarks ${name}_benchmark)
endforeach()
target_link_libraries(graph_benchmark PRIVATE ui_shell)
target_link_libraries(stepping_benchmark PRIVATE ui_shell)
target_link_libraries(inference_benchmark PRIVATE core_project hwy::hwy)

add_subdirectory(fuzz)
add_subdirectory(tsan)
