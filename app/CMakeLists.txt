lowerdeck_module(options USES core/base core/project LINKS CLI11::CLI11)
add_subdirectory(cli)
add_subdirectory(gui)
