lowerdeck_module(options COLD USES core/base core/project LINKS CLI11::CLI11)
lowerdeck_module(commands COLD
  USES core/base core/ops core/backend core/backends core/project core/advise core/board app/options
  LINKS nlohmann_json::nlohmann_json PRIVATE_LINKS Qt6::Core)

# The programs' allocator. A sanitizer brings its own, and so does a process that loads us.
add_library(app_memory OBJECT memory/allocator.cpp)
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_link_options(app_memory INTERFACE
    LINKER:--push-state,--no-as-needed,${JEMALLOC},--pop-state)
endif()

add_subdirectory(cli)
add_subdirectory(gui)
if(LOWERDECK_PYTHON)
  add_subdirectory(python)
endif()
