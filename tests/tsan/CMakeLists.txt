# Every build compiles this, and the one with TSan links it. The symbols are Qt 6.4's.
set(start _ZN11QThreadPool5startESt8functionIFvvEEi)
set(wait _ZN11QThreadPool11waitForDoneEi)
set(invoke
  _ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTypeEPv)

add_library(qt_handoffs OBJECT qt_handoffs.cpp)
target_link_libraries(qt_handoffs PRIVATE Qt6::Core)
target_compile_definitions(qt_handoffs PRIVATE
  QT_START="${start}" QT_WAIT="${wait}" QT_INVOKE="${invoke}")
target_link_options(qt_handoffs INTERFACE LINKER:--wrap=${start},--wrap=${wait},--wrap=${invoke})
if(CMAKE_CXX_FLAGS MATCHES sanitize=thread)
  target_link_libraries(ui_tests PRIVATE qt_handoffs)
  set_property(TARGET protobuf::libprotobuf APPEND PROPERTY
    INTERFACE_COMPILE_OPTIONS -include${CMAKE_CURRENT_SOURCE_DIR}/plain_protobuf.h)
endif()
