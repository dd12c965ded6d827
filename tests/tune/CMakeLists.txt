# Debian's Selenium is for its own Python, whichever comes first on the path.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)

function(add_tune_suite file suite)
  add_test(NAME Tune.${suite} ${ARGN} COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} -v ${suite})
  set_tests_properties(Tune.${suite} PROPERTIES
    ENVIRONMENT ISPD_PROGRAM=${PROJECT_BINARY_DIR}/ispd LABELS tune SKIP_RETURN_CODE 77 TIMEOUT 300)
  if(NOT ISPD_TUNE OR NOT SYSTEM_PYTHON)
    set_tests_properties(Tune.${suite} PROPERTIES DISABLED ON)
  endif()
endfunction()

add_tune_suite(test_tune.py Server)
add_tune_suite(test_tune.py Browser)
add_tune_suite(test_tools.py Tools ${in_ci})
add_tune_suite(test_calibration.py CalibrationRequests)
add_tune_suite(test_calibration.py CalibrationPage CONFIGURATIONS All)
