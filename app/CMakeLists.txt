lowerdeck_module(options USES core/base core/project LINKS CLI11::CLI11)
add_subdirectory(cli)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/gui/CMakeLists.txt)
  add_subdirectory(gui)
endif()
