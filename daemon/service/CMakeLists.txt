target_sources(daemon PRIVATE
  before_after.cpp
  clock.cpp
  controller.cpp
  exposure_loop.cpp
  factory.cpp
  feed.cpp
  file_sink_runner.cpp
  frame_loop.cpp
  frame_meter.cpp
  freshness.cpp
  job.cpp
  layers.cpp
  live_sink_runner.cpp
  load_shedder.cpp
  notifier.cpp
  pass_times.cpp
  placeholder.cpp
  processor.cpp
  rebuilder.cpp
  retry.cpp
  saved_tuning.cpp
  service.cpp
  setup.cpp
  signals.cpp
  sink_group.cpp
  stand_in.cpp
  stop_deadline.cpp
  timing_report.cpp
  variants.cpp
  wakeup.cpp
  watchers.cpp)

pkg_check_modules(LIBSYSTEMD IMPORTED_TARGET libsystemd)
optional_part(SYSTEMD "${LIBSYSTEMD_FOUND}" "libsystemd (libsystemd-dev)")
if(ISPD_SYSTEMD)
  target_link_libraries(daemon PRIVATE PkgConfig::LIBSYSTEMD)
  target_compile_definitions(daemon PUBLIC ISPD_SYSTEMD)
endif()
