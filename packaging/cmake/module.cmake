# Compiles each folder's .cpp files as one unit. Names in anonymous namespaces must therefore be
# unique within a folder.
function(lowerdeck_unity_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Gives `target` the project's warnings, and fails its build when one of the files includes a
# project header from outside the folders in `allowed`.
function(lowerdeck_check_source target allowed)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    $<$<BOOL:${LOWERDECK_WERROR}>:-Werror>)
  # GCC 14's optimizer sees a bad free in the destructor of a Result. Its like are guesses too.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    target_compile_options(${target} PRIVATE -Wno-free-nonheap-object -Wno-error=array-bounds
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
  target_sources(${target} PRIVATE ${stamp})
endfunction()

# lowerdeck_module(FOLDER [HOT] [MOC] [USES modules...] [LINKS libraries...] [PRIVATE_LINKS ...])
#
# One static library from everything under FOLDER; core/onnx becomes core_onnx.
# Its files may include only the module itself and the modules in USES, which must already be
# defined. HOT modules are optimized in every build type.
function(lowerdeck_module folder)
  cmake_parse_arguments(ARG "HOT;MOC" "" "USES;LINKS;PRIVATE_LINKS" ${ARGN})
  file(RELATIVE_PATH module ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  string(REPLACE "/" "_" target ${module})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${folder}/*.h)

  add_library(${target} STATIC ${sources} ${headers})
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
  endif()
  set_target_properties(${target} PROPERTIES AUTOMOC ${ARG_MOC})
  lowerdeck_unity_by_folder(${target} ${sources})
  lowerdeck_check_source(${target} "${module};${ARG_USES}" ${sources} ${headers})
endfunction()
