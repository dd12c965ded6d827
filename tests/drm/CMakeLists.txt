add_executable(drm_tests drm_sink_test.cpp fake_card.cpp ../support/fake_device.cpp)
target_link_libraries(drm_tests PRIVATE daemon PkgConfig::LIBDRM GTest::gtest_main)
gtest_discover_tests(drm_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)
