lowerdeck_module(options COLD USES core/base core/project LINKS CLI11::CLI11)
lowerdeck_module(commands COLD
  USES core/base core/ops core/backend core/backends core/project core/advise core/board app/options
  LINKS nlohmann_json::nlohmann_json PRIVATE_LINKS Qt6::Core)

# Gives a program its allocator, which keeps freed memory for so many milliseconds. A sanitizer
# brings its own, and so does a process that loads us.
function(lowerdeck_allocator program kept)
  if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    return()
  endif()
  add_library(${program}_memory OBJECT ${PROJECT_SOURCE_DIR}/app/memory/allocator.cpp)
  target_compile_definitions(${program}_memory PRIVATE LOWERDECK_KEPT_MS="${kept}")
  target_link_libraries(${program} PRIVATE ${program}_memory)
  target_link_options(${program} PRIVATE LINKER:--push-state,--no-as-needed,${JEMALLOC},--pop-state)
endfunction()
# A window stays open after its work, and a command ends.
set(LOWERDECK_WINDOW_KEPT_MS 1000 CACHE INTERNAL "")
set(LOWERDECK_COMMAND_KEPT_MS 10000)

add_subdirectory(cli)
add_subdirectory(gui)
if(LOWERDECK_PYTHON)
  add_subdirectory(python)
endif()
