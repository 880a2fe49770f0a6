lowerdeck_module(options USES core/base core/project LINKS CLI11::CLI11)
lowerdeck_module(commands
  USES core/base core/ops core/backend core/backends core/project core/advise core/board app/options
  LINKS nlohmann_json::nlohmann_json PRIVATE_LINKS Qt6::Core)
add_subdirectory(cli)
add_subdirectory(gui)
if(LOWERDECK_PYTHON)
  add_subdirectory(python)
endif()
