file(REAL_PATH ${PROJECT_SOURCE_DIR}/.deps LOWERDECK_DEPS)
if(NOT EXISTS ${LOWERDECK_DEPS}/include/onnx)
  message(FATAL_ERROR "The libraries in .deps/ are missing. Run packaging/run.sh to install them.")
endif()
list(PREPEND CMAKE_PREFIX_PATH ${LOWERDECK_DEPS})

find_package(protobuf CONFIG REQUIRED)
find_package(ONNX 1.22 REQUIRED)
find_package(onnxruntime REQUIRED)
find_package(flatbuffers REQUIRED)
find_package(hwy 1.4 REQUIRED)
# The package names the wrong include folder.
set_target_properties(onnxruntime::onnxruntime PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES ${LOWERDECK_DEPS}/include/onnxruntime/core/session)
# ONNX Runtime needs a newer C++ runtime than Debian 12 has.
link_libraries(${LOWERDECK_DEPS}/lib/libstdc++.so.6)

find_package(fmt REQUIRED)
find_package(tl-expected REQUIRED)
find_package(TBB REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(sound REQUIRED IMPORTED_TARGET sndfile soxr)
find_package(Qt6 REQUIRED COMPONENTS DBus Gui Widgets PrintSupport Svg)
find_package(QCustomPlotQt6 REQUIRED)
