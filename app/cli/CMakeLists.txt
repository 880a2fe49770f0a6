file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB headers CONFIGURE_DEPENDS *.h)
add_executable(lowerdeck-cli ${sources} ${headers})
target_link_libraries(lowerdeck-cli PRIVATE app_memory app_commands core_diff)
target_compile_definitions(lowerdeck-cli PRIVATE LOWERDECK_VERSION="${PROJECT_VERSION}")
target_compile_options(lowerdeck-cli PRIVATE ${LOWERDECK_COLD_LEVEL})
lowerdeck_unity(lowerdeck-cli ${sources})
lowerdeck_check_source(lowerdeck-cli
  "app/cli;app/commands;app/options;core/base;core/tensor;core/ops;core/backend;core/backends;core/project;core/advise;core/diff;core/board" ${sources} ${headers})
