# Two components that a plain install leaves out. Each holds the programs with their own Qt, fonts
# and other libraries, and goes with the component "data". "wheel" also holds the Python package.
cmake_path(APPEND QT6_INSTALL_PREFIX ${QT6_INSTALL_PLUGINS} OUTPUT_VARIABLE plugin_folder)
set(plugins imageformats/libqgif imageformats/libqjpeg imageformats/libqtiff imageformats/libqwebp
  platforms/libqoffscreen platforms/libqxcb
  platforminputcontexts/libcomposeplatforminputcontextplugin)
list(TRANSFORM plugins REPLACE ".+" "${plugin_folder}/\\0.so")
file(GLOB_RECURSE fonts /usr/share/fonts/*.otf /usr/share/fonts/*.ttf)
list(FILTER fonts INCLUDE REGEX "/(Inter-(Regular|Medium|SemiBold|Bold)|DejaVuSans(Mono)?)\\.[ot]tf$")

set(bundle ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/packaging/bundle.py
  --deps ${LOWERDECK_DEPS} --prefer ${PROJECT_SOURCE_DIR}/.deps-portable
  --compiler ${CMAKE_CXX_COMPILER} --plugins ${plugins} --fonts ${fonts}
  --programs $<TARGET_FILE:lowerdeck> $<TARGET_FILE:lowerdeck-cli>)
function(lowerdeck_bundle component)
  list(JOIN ARGN "]] [[" words)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
      COMMAND [[${words}]] -- \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\")"
    COMPONENT ${component} EXCLUDE_FROM_ALL)
endfunction()
lowerdeck_bundle(archive ${bundle})
lowerdeck_bundle(wheel ${bundle} --module $<TARGET_FILE:_native>)

install(DIRECTORY app/python/lowerdeck/ DESTINATION . COMPONENT wheel EXCLUDE_FROM_ALL
  PATTERN __pycache__ EXCLUDE)
file(GLOB nanobind_licence ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/*)
install(FILES ${nanobind_licence} DESTINATION ${docs}/licenses/nanobind
  COMPONENT wheel EXCLUDE_FROM_ALL)
