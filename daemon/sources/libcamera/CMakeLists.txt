target_sources(daemon PRIVATE libcamera_source.cpp)

pkg_check_modules(LIBCAMERA IMPORTED_TARGET libcamera>=0.0.3)
# Only through a camera's node, which udev finds, is its loss seen.
if(NOT ISPD_UDEV)
  set(LIBCAMERA_FOUND FALSE)
endif()
optional_part(LIBCAMERA "${LIBCAMERA_FOUND}" "libcamera (libcamera-dev) and ISPD_UDEV")
if(ISPD_LIBCAMERA)
  target_sources(daemon PRIVATE capture.cpp handler_autofocus.cpp log_relay.cpp manager.cpp raw_stream.cpp)
  target_link_libraries(daemon PRIVATE PkgConfig::LIBCAMERA)
else()
  target_sources(daemon PRIVATE left_out.cpp)
endif()
