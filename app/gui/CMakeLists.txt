file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB headers CONFIGURE_DEPENDS *.h)
add_executable(lowerdeck ${sources})
target_link_libraries(lowerdeck PRIVATE ui_shell app_options app_memory)
target_compile_definitions(lowerdeck PRIVATE LOWERDECK_VERSION="${PROJECT_VERSION}")
target_compile_options(lowerdeck PRIVATE ${LOWERDECK_COLD_LEVEL})
lowerdeck_unity(lowerdeck ${sources})
lowerdeck_check_source(lowerdeck
  "app/gui;app/options;core/base;core/project;ui/theme;ui/state;ui/canvas;ui/panels;ui/shell" ${sources} ${headers})
