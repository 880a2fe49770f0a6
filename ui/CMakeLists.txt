set(core core/base core/tensor core/graph core/ops core/samples core/rewrite core/run core/backend
  core/backend core/backends core/measure
  core/quant core/rules core/edit core/project core/advise core/diff core/board)

lowerdeck_module(theme COLD MOC USES core/base core/tensor core/graph LINKS Qt6::Widgets)
lowerdeck_module(state COLD MOC USES ${core} LINKS Qt6::Core)
lowerdeck_module(models MOC USES ${core} ui/theme ui/state)
lowerdeck_module(canvas MOC USES ${core} core/drawing ui/theme ui/state ui/models
  PRIVATE_LINKS Qt6::Svg)
lowerdeck_module(plots COLD MOC USES core/base ui/theme
  PRIVATE_LINKS QCustomPlotQt6::QCustomPlotQt6 Qt6::PrintSupport)
lowerdeck_module(panels COLD MOC
  USES ${core} core/drawing ui/theme ui/state ui/models ui/canvas ui/plots)
lowerdeck_module(shell COLD MOC USES ${core} ui/theme ui/state ui/models ui/canvas ui/plots ui/panels
  LINKS Qt6::DBus)

file(GLOB theme_files ${PROJECT_SOURCE_DIR}/resources/theme/*)
qt_add_resources(ui_theme theme PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${theme_files})
target_compile_definitions(ui_shell PRIVATE LOWERDECK_RESOURCES="${PROJECT_SOURCE_DIR}/resources")
