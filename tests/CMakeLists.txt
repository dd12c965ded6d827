find_package(GTest REQUIRED)
include(GoogleTest)

# Test code is not worth optimising, and builds twice as fast without.
add_compile_options(-O0)

# Tests of these configurations are left out of a plain run, so that a first one stays short. `Ci` is for those
# that CI runs as well as `scripts/test all`.
set(in_ci CONFIGURATIONS Ci All)

set(compat_folder ISPD_COMPAT="${CMAKE_CURRENT_SOURCE_DIR}/compat")

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_compile_definitions(unit_tests PRIVATE ${compat_folder})
find_package(ZLIB REQUIRED)
target_link_libraries(unit_tests PRIVATE daemon ZLIB::ZLIB GTest::gtest_main)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)

add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-layers)

add_subdirectory(cli)

add_subdirectory(fuzz)

add_subdirectory(tune)

add_subdirectory(shared)
add_subdirectory(streaming)

add_subdirectory(packaging)

add_subdirectory(kernels)
add_subdirectory(runtimes)

if(ISPD_DRM)
  add_subdirectory(drm)
endif()
add_subdirectory(v4l2)
add_subdirectory(soak)
