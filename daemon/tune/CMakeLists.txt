pkg_check_modules(HTTPLIB IMPORTED_TARGET cpp-httplib)
optional_part(TUNE "${HTTPLIB_FOUND}" "cpp-httplib (libcpp-httplib-dev)")
if(NOT ISPD_TUNE)
  return()
endif()

file(GLOB page_files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
add_custom_command(
  OUTPUT page_files.inc
  COMMAND ${CMAKE_COMMAND} "-DINPUTS=${page_files}" -DOUTPUT=page_files.inc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
  DEPENDS ${page_files} ${PROJECT_SOURCE_DIR}/cmake/embed_files.cmake
  VERBATIM)

add_library(tune STATIC guard.cpp http_server.cpp preview.cpp site.cpp page_files.inc)
target_include_directories(tune PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tune PUBLIC daemon PRIVATE PkgConfig::HTTPLIB)
target_compile_definitions(tune PUBLIC ISPD_TUNE)
# The library has no limit on headers, and the hooks for adding one differ outside these versions.
if(HTTPLIB_VERSION VERSION_GREATER_EQUAL 0.11 AND HTTPLIB_VERSION VERSION_LESS 0.18)
  target_compile_definitions(tune PRIVATE ISPD_LIMIT_HEADERS)
endif()
