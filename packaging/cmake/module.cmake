# Compiles a target's .cpp files as one unit, or as one for each folder. Names in anonymous
# namespaces must therefore be unique within a target.
function(lowerdeck_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set(group all)
  foreach(source IN LISTS ARGN)
    if(LOWERDECK_UNIT_PER_FOLDER)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(GET folder FILENAME group)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Makes the files before `target` is compiled. As only its sources, they would wait for all libraries
# that it links, and the modules would be built one after the other.
function(lowerdeck_make_first target name)
  add_custom_target(${target}_${name} DEPENDS ${ARGN})
  add_dependencies(${target} ${target}_${name})
endfunction()

# Gives `target` the project's warnings, and fails its build when one of the files includes a
# project header from outside the folders in `allowed`.
function(lowerdeck_check_source target allowed)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    $<$<BOOL:${LOWERDECK_WERROR}>:-Werror>)
  # GCC's optimizer sees a bad free in the destructor of a Result. Later ones make more such guesses.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-free-nonheap-object>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(${target} PRIVATE -Wno-error=array-bounds
      -Wno-error=stringop-overflow -Wno-error=stringop-overread -Wno-error=dangling-pointer
      -Wno-error=use-after-free -Wno-error=nonnull -Wno-error=uninitialized)
  endif()
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.includes-checked)
  set(script ${PROJECT_SOURCE_DIR}/packaging/cmake/check_includes.cmake)
  add_custom_command(OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" "-DALLOWED=${allowed}" -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${ARGN} ${script}
    COMMENT "Checking the includes of ${target}" VERBATIM)
  lowerdeck_make_first(${target} checked ${stamp})
endfunction()

# lowerdeck_module(FOLDER [HOT | COLD] [MOC] [USES modules...] [LINKS libraries...] [PRIVATE_LINKS ...])
#
# One static library from everything under FOLDER; core/onnx becomes core_onnx.
# Its files may include only the module itself and the modules in USES, which must already be
# defined. HOT modules are optimized in every build type. COLD ones only pass work on.
function(lowerdeck_module folder)
  cmake_parse_arguments(ARG "HOT;COLD;MOC" "" "USES;LINKS;PRIVATE_LINKS" ${ARGN})
  file(RELATIVE_PATH module ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  string(REPLACE "/" "_" target ${module})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${folder}/*.h)

  # AUTOMOC would compile what it makes as one more unit.
  set(generated)
  if(ARG_MOC)
    qt_wrap_cpp(generated ${headers} OPTIONS --no-notes)
  endif()

  add_library(${target} STATIC ${sources} ${generated} ${headers})
  if(ARG_MOC)
    lowerdeck_make_first(${target} moc ${generated})
  endif()
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PUBLIC ${ARG_LINKS} PRIVATE ${ARG_PRIVATE_LINKS})
  foreach(used IN LISTS ARG_USES)
    string(REPLACE "/" "_" used_target ${used})
    if(NOT TARGET ${used_target})
      message(FATAL_ERROR "${module} uses ${used}, which is not defined above it.")
    endif()
    target_link_libraries(${target} PUBLIC ${used_target})
  endforeach()
  if(ARG_HOT)
    target_compile_options(${target} PRIVATE ${LOWERDECK_HOT_LEVEL} -U_GLIBCXX_ASSERTIONS)
  elseif(ARG_COLD)
    target_compile_options(${target} PRIVATE ${LOWERDECK_COLD_LEVEL})
  endif()
  lowerdeck_unity(${target} ${sources} ${generated})
  lowerdeck_check_source(${target} "${module};${ARG_USES}" ${sources} ${headers})
endfunction()
