# cmake -DFILES=<list> -DALLOWED=<module folders> -P check_includes.cmake
#
# Static libraries let any module reach any other, so the order of modules is enforced here.
cmake_minimum_required(VERSION 3.25)
list(JOIN ALLOWED "|" allowed_pattern)
list(JOIN ALLOWED ", " allowed_text)
foreach(file IN LISTS FILES)
  file(STRINGS ${file} includes REGEX "^#include (\"|<(core|ui|app|tests)/)")
  foreach(include IN LISTS includes)
    if(NOT include MATCHES "^#include \"(${allowed_pattern})/" OR include MATCHES "\\.\\./")
      message(SEND_ERROR "${file}: ${include} is outside the modules it may use: ${allowed_text}")
    endif()
  endforeach()
endforeach()
