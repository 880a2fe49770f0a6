# What `cmake --install` and the packages hold. Every path in it is relative to the programs, so an
# installed tree can be moved.
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
set(private_libraries lib/lowerdeck)
set(docs ${CMAKE_INSTALL_DATADIR}/doc/lowerdeck)

set_target_properties(lowerdeck lowerdeck-cli PROPERTIES
  INSTALL_RPATH $ORIGIN/../${private_libraries})
install(TARGETS lowerdeck lowerdeck-cli RUNTIME_DEPENDENCY_SET libraries)
string(REGEX REPLACE "[][+.*()^$?|]" "\\\\\\0" deps_pattern ${LOWERDECK_DEPS})
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION ${private_libraries}
  POST_INCLUDE_REGEXES ^${deps_pattern}/ POST_EXCLUDE_REGEXES .)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME data)
install(DIRECTORY resources/demo DESTINATION ${CMAKE_INSTALL_DATADIR}/lowerdeck
  PATTERN *.py EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE packaging/linux/copyright
  DESTINATION ${docs})
install(FILES /usr/share/common-licenses/GPL-3 DESTINATION ${docs}/licenses OPTIONAL)
install(DIRECTORY docs DESTINATION ${docs})

# The licences of the bundled libraries, and of those whose headers are compiled in.
install(DIRECTORY ${LOWERDECK_DEPS}/share/licenses DESTINATION ${docs})
install(FILES /usr/share/common-licenses/GPL-3 DESTINATION ${docs}/licenses/gcc-libs OPTIONAL)
foreach(package libcereal libcli11 libeigen3 libexpected libfmt libgemmlowp nlohmann-json3)
  install(FILES /usr/share/doc/${package}-dev/copyright DESTINATION ${docs}/licenses/${package}
    OPTIONAL)
endforeach()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME desktop)
set(linux ${PROJECT_SOURCE_DIR}/packaging/linux)
install(FILES ${linux}/lowerdeck.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
install(FILES ${linux}/lowerdeck.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
install(FILES resources/theme/lowerdeck.png
  DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/256x256/apps)
foreach(program lowerdeck lowerdeck-cli)
  install(FILES ${linux}/completion.bash RENAME ${program}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  set(page ${PROJECT_BINARY_DIR}/${program}.1)
  install(CODE "
    set(PROGRAM [[$<TARGET_FILE:${program}>]])
    set(TEMPLATE [[${linux}/${program}.1.in]])
    set(OUTPUT [[${page}]])
    set(VERSION ${PROJECT_VERSION})
    set(HELP \"\")
    include([[${CMAKE_CURRENT_LIST_DIR}/man_page.cmake]])")
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endforeach()

if(LOWERDECK_PYTHON)
  include(${CMAKE_CURRENT_LIST_DIR}/standalone.cmake)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME lowerdeck)
set(CPACK_PACKAGE_CONTACT "Lowerdeck developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "converts ONNX models to TFLite, one visible rewrite at a time")
set(CPACK_PACKAGE_DESCRIPTION
  "Shows the graph before and after each rewrite, runs the device's exact integer
kernels against float, and finds and fixes lost accuracy.
The source and the command line are under Apache-2.0. The window links
QCustomPlot, and is distributed under the GPL 3.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Qt loads these at run time, so the programs do not name them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "qt6-qpa-plugins, qt6-image-formats-plugins, fonts-inter, fonts-dejavu-core")
include(CPack)
