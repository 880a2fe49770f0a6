# Every build compiles the fuzzers, so that they stay in step with the code. Only the one that
# tests/sanitize.sh makes links them.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(fuzz_support STATIC ${sources})
target_link_libraries(fuzz_support PUBLIC core_project)
lowerdeck_unity(fuzz_support ${sources})

add_custom_target(fuzzers)
foreach(reader onnx tflite mnn numpy recipe)
  if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
    add_executable(${reader}_fuzzer readers/${reader}.cpp)
    target_link_options(${reader}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${reader}_fuzzer OBJECT readers/${reader}.cpp)
  endif()
  target_link_libraries(${reader}_fuzzer PRIVATE fuzz_support)
  add_dependencies(fuzzers ${reader}_fuzzer)
endforeach()
