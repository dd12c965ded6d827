target_sources(daemon PRIVATE
  controls.cpp device_node.cpp gain_law.cpp lens.cpp loopbacks.cpp sensor_controls.cpp sensor_facts.cpp udev.cpp)
add_subdirectory(gpio)

pkg_check_modules(LIBUDEV IMPORTED_TARGET GLOBAL libudev)
optional_part(UDEV "${LIBUDEV_FOUND}" "libudev (libudev-dev)")
if(ISPD_UDEV)
  target_link_libraries(daemon PRIVATE PkgConfig::LIBUDEV)
  set_source_files_properties(udev.cpp TARGET_DIRECTORY daemon PROPERTIES COMPILE_DEFINITIONS ISPD_UDEV)
endif()
