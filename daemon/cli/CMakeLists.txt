find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(ispd
  bench.cpp
  bench_feeder.cpp
  bench_input.cpp
  bench_kernels.cpp
  bench_report.cpp
  bench_subject.cpp
  calibrate.cpp
  calibrate_gain.cpp
  calibrate_source.cpp
  check.cpp
  command_table.cpp
  completion.cpp
  ctl.cpp
  ctl_capture.cpp
  ctl_status.cpp
  devices.cpp
  devices_cameras.cpp
  devices_config.cpp
  doctor.cpp
  flow.cpp
  flow_pair.cpp
  inspect.cpp
  main.cpp
  man_page.cpp
  options.cpp
  process.cpp
  progress.cpp
  reference.cpp
  run.cpp
  run_reports.cpp
  schema.cpp
  source_layout.cpp
  timings_text.cpp
  tune.cpp)
target_compile_definitions(ispd PRIVATE ISPD_VERSION="${PROJECT_VERSION}")
target_link_libraries(ispd PRIVATE daemon CLI11::CLI11 nlohmann_json::nlohmann_json)
target_link_options(ispd PRIVATE LINKER:-z,relro,-z,now)
if(ISPD_TUNE)
  target_link_libraries(ispd PRIVATE tune)
endif()
# These run once, and optimising them would double their build time.
set_source_files_properties(command_table.cpp main.cpp schema.cpp PROPERTIES COMPILE_OPTIONS -O0)
