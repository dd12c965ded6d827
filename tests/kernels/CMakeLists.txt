file(GLOB reference_sources CONFIGURE_DEPENDS ../reference/*.cpp)
add_library(reference STATIC ${reference_sources})
target_include_directories(reference PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(reference PRIVATE -O2)

file(GLOB kernel_test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(kernel_tests harness.cpp ${kernel_test_sources})
target_link_libraries(kernel_tests PRIVATE isp reference GTest::gtest_main)

# PoCL takes a second to start its compiler, so many tests share a process.
function(add_kernel_tests name filter)
  add_test(NAME kernels.${name} COMMAND kernel_tests --gtest_brief=1 --gtest_filter=${filter} ${ARGN})
  set_tests_properties(kernels.${name} PROPERTIES LABELS kernels COST 100)
endfunction()

# These repeat what the /Cpu tests show, and the /Gpu ones agree with the same models.
set(slow_tests Tracking.FindsKnownShifts/Gpu:Tvl1.FindsKnownShifts/Gpu)
set(slow_host_tests KernelLimits.LeaveTheDefaultChain*)
add_kernel_tests(cpu */Cpu)
add_kernel_tests(gpu */Gpu*-${slow_tests} ${in_ci})
add_kernel_tests(host -*/Cpu:*/Gpu*:${slow_host_tests})
add_kernel_tests(slow ${slow_tests}:${slow_host_tests} CONFIGURATIONS All)
# Users run the CPU's launch configuration on PoCL, so it is also built as theirs is, without the harness's quick build.
add_kernel_tests(optimised */Cpu CONFIGURATIONS All)
set_tests_properties(kernels.optimised PROPERTIES ENVIRONMENT POCL_EXTRA_BUILD_FLAGS= COST 200)
set_tests_properties(kernels.cpu kernels.optimised PROPERTIES
  SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests.\n.  SKIPPED")

# Every kernel as a GPU launches it, where work-items can race, and the kinds of memory access as a CPU does.
set(checked_tests
  Packings.ReadsEveryBitOfPackedSamples/* Packings.Writes*/Gpu* Formats.ChangesChromaSampling/Gpu
  RawChain.AgreesFused/* RawStages.Balances*/Gpu* ToneStage.*/Gpu Sharpen.*/Gpu Remap.Turns*/Gpu
  Dewarp.*/Gpu Scale.EnlargesAndShrinksYuv/Gpu NlmWindows.Patch3*/* NlmStage.TakesTheNoise*/Gpu Tnr.ThresholdModeStarts*/Gpu
  Directional.Agrees*/Gpu Corrections.Agree*/Gpu SensorPatterns.Agree*/Gpu
  Tvl1.Takes*/* Tracking.ModelAgrees*/Gpu
  SuperresKernels.Merge*/Gpu SuperresKernels.Unzip*/Gpu
  Tnr.Rgb*/Gpu Measuring.*/Gpu FocusMeasure.*/Gpu Following.Flat*/Cpu Following.TnrAgrees*/Gpu
  Following.Resting*/Gpu)
list(JOIN checked_tests ":" checked_filter)
# Oclgrind keeps about one core busy, so its tests are dealt out in shares.
set(shares 2)
foreach(share RANGE 1 ${shares})
  math(EXPR index "${share} - 1")
  add_test(NAME oclgrind.${share} ${in_ci}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/under-oclgrind $<TARGET_FILE:kernel_tests> --gtest_filter=${checked_filter})
  set_tests_properties(oclgrind.${share} PROPERTIES LABELS kernels SKIP_RETURN_CODE 77 COST 100
    ENVIRONMENT "GTEST_TOTAL_SHARDS=${shares};GTEST_SHARD_INDEX=${index}")
endforeach()

if(ISPD_CUDA)
  add_executable(nvrtc_tests nvrtc.cpp)
  target_compile_definitions(nvrtc_tests PRIVATE ISPD_KERNEL_FOLDER="${PROJECT_SOURCE_DIR}/cl_kernels")
  target_link_libraries(nvrtc_tests PRIVATE isp GTest::gtest_main)
  add_test(NAME nvrtc.coverage COMMAND nvrtc_tests --gtest_filter=-*ForOrin)
  add_test(NAME nvrtc.orin ${in_ci} COMMAND nvrtc_tests --gtest_filter=*ForOrin)
  set_tests_properties(nvrtc.coverage nvrtc.orin PROPERTIES LABELS kernels SKIP_REGULAR_EXPRESSION "  SKIPPED ")
endif()
