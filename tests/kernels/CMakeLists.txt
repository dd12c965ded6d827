file(GLOB reference_sources CONFIGURE_DEPENDS ../reference/*.cpp)
add_library(reference STATIC ${reference_sources})
target_include_directories(reference PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(reference PRIVATE -O2)

file(GLOB kernel_test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(kernel_tests harness.cpp ${kernel_test_sources})
target_link_libraries(kernel_tests PRIVATE isp reference GTest::gtest_main)
gtest_discover_tests(kernel_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES LABELS kernels)
