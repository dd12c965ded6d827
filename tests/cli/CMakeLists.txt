add_library(preloaded_sensor MODULE preloaded_sensor.cpp ../support/fake_device.cpp)
target_include_directories(preloaded_sensor PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(preloaded_sensor PRIVATE fmt::fmt)

add_library(preloaded_gpio MODULE preloaded_gpio.cpp)
target_link_libraries(preloaded_gpio PRIVATE ${CMAKE_DL_LIBS})

file(GLOB cli_test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(cli_tests ${cli_test_sources})
add_dependencies(cli_tests ispd preloaded_gpio preloaded_sensor)
target_compile_definitions(cli_tests PRIVATE
  ISPD_PROGRAM_FOLDER="$<TARGET_FILE_DIR:ispd>"
  ISPD_PRELOADED_SENSOR="$<TARGET_FILE:preloaded_sensor>"
  ISPD_PRELOADED_GPIO="$<TARGET_FILE:preloaded_gpio>"
  ISPD_HAS_GPIO=$<BOOL:${ISPD_GPIO}>
  ISPD_EXAMPLES="${PROJECT_SOURCE_DIR}/config"
  ISPD_DOCS="${PROJECT_SOURCE_DIR}/docs"
  ${compat_folder})
target_link_libraries(cli_tests PRIVATE isp GTest::gtest_main)
gtest_discover_tests(cli_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES LABELS cli TIMEOUT 600)

# Debian's OpenCV is for its own Python, whichever comes first on the path.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)
if(SYSTEM_PYTHON)
  add_test(NAME Dewarp.AgreesWithOpenCv ${in_ci}
    COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_dewarp.py -v)
  set_tests_properties(Dewarp.AgreesWithOpenCv PROPERTIES LABELS cli SKIP_RETURN_CODE 77 TIMEOUT 300
    ENVIRONMENT "ISPD_PROGRAM=${PROJECT_BINARY_DIR}/ispd;ISPD_XML=$<BOOL:${ISPD_XML}>")
endif()
