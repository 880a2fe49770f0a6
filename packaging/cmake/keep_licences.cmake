# Copies the licence texts of a conda prefix's packages into PREFIX/share/licenses. Clients leave
# them in their cache, which may be gone by the time that a package is built.
file(GLOB records ${PREFIX}/conda-meta/*.json)
foreach(record IN LISTS records)
  file(READ ${record} json)
  string(JSON name GET "${json}" name)
  string(JSON cache GET "${json}" extracted_package_dir)
  file(GLOB texts ${cache}/info/licenses/*)
  if(texts)
    file(COPY ${texts} DESTINATION ${PREFIX}/share/licenses/${name})
  endif()
endforeach()
