# Debian's Selenium is for its own Python, whichever comes first on the path.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)
foreach(entry tune.Server tune.Browser tools.Tools calibration.CalibrationRequests calibration.CalibrationPage)
  cmake_path(GET entry STEM file)
  string(REGEX REPLACE ".*\\." "" suite ${entry})
  add_test(NAME Tune.${suite} COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${file}.py -v ${suite})
  set_tests_properties(Tune.${suite} PROPERTIES
    ENVIRONMENT ISPD_PROGRAM=${PROJECT_BINARY_DIR}/ispd LABELS tune SKIP_RETURN_CODE 77 TIMEOUT 300)
  if(NOT ISPD_TUNE OR NOT SYSTEM_PYTHON)
    set_tests_properties(Tune.${suite} PROPERTIES DISABLED ON)
  endif()
endforeach()
