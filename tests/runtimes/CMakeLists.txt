find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)

function(add_runtime_test runtime suite)
  add_test(NAME runtimes.${runtime}.${suite}
    COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_runtimes.py -v ${suite} ${ARGN})
  set_tests_properties(runtimes.${runtime}.${suite} PROPERTIES LABELS runtimes SKIP_RETURN_CODE 77 TIMEOUT 3600
    ENVIRONMENT "ISPD_PROGRAM=${PROJECT_BINARY_DIR}/ispd;ISPD_RUNTIME=${runtime}" COST 100)
  if(NOT SYSTEM_PYTHON)
    set_tests_properties(runtimes.${runtime}.${suite} PROPERTIES DISABLED ON)
  endif()
endfunction()

add_runtime_test(rusticl Quick ${in_ci})
# Rusticl takes minutes to compile the default chain, and the other two are large downloads.
foreach(runtime rusticl rusticl-25 intel)
  add_runtime_test(${runtime} Whole CONFIGURATIONS All)
endforeach()
