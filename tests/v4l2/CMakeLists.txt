# A program of its own, since the fake replaces ioctl().
add_executable(v4l2_tests choice_test.cpp sensor_controls_test.cpp v4l2_test.cpp ../support/fake_device.cpp)
target_link_libraries(v4l2_tests PRIVATE daemon GTest::gtest_main)
gtest_discover_tests(v4l2_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)
