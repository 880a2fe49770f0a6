find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 3.1 CONFIG REQUIRED)

# With nanobind's own code in the package nanobind-backend, one module serves every Python.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB headers CONFIGURE_DEPENDS *.h)
nanobind_add_module(_native BACKEND_MODULE nanobind_backend BACKEND_PYPI nanobind_backend
  NB_SUPPRESS_WARNINGS NOMINSIZE PROTECT_STACK ${sources})
target_link_libraries(_native PRIVATE app_commands)
target_compile_definitions(_native PRIVATE LOWERDECK_VERSION="${PROJECT_VERSION}")
target_link_options(_native PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_property(TARGET _native APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
lowerdeck_unity(_native ${sources})
lowerdeck_check_source(_native
  "app/python;app/commands;app/options;core/base;core/tensor;core/samples;core/edit;core/project"
  ${sources} ${headers})

# With PYTHONPATH=build/python, the package can be imported without installing it.
set(package ${PROJECT_BINARY_DIR}/python/lowerdeck)
file(MAKE_DIRECTORY ${package})
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/lowerdeck
  lowerdeck/*.py lowerdeck/*.pyi lowerdeck/py.typed)
foreach(script IN LISTS scripts)
  file(RELATIVE_PATH original ${package} ${CMAKE_CURRENT_SOURCE_DIR}/lowerdeck/${script})
  file(CREATE_LINK ${original} ${package}/${script} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../bin ${package}/bin SYMBOLIC)
set(bundler ${PROJECT_SOURCE_DIR}/packaging/bundle.py)
add_custom_command(OUTPUT ${package}/_native.abi3.so
  COMMAND ${Python_EXECUTABLE} ${bundler} ${package} --deps ${LOWERDECK_DEPS}
    --compiler ${CMAKE_CXX_COMPILER} --module $<TARGET_FILE:_native>
  DEPENDS _native ${bundler}
  COMMENT "Giving the Python module its own libraries" VERBATIM)
add_custom_target(python_package ALL DEPENDS ${package}/_native.abi3.so)
