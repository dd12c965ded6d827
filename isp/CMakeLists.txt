find_package(spdlog REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
optional_part(CUDA TRUE "nothing to build: the driver and NVRTC are loaded at run time")

embed_files(kernel_files.inc ${PROJECT_SOURCE_DIR}/cl_kernels/*.cl ${PROJECT_SOURCE_DIR}/cl_kernels/*.h)
file(GLOB stage_sources CONFIGURE_DEPENDS stages/*.cpp)

add_library(isp STATIC
  base/log.cpp
  base/pages.cpp
  base/param.cpp
  base/text.cpp
  calibration/capture.cpp
  calibration/chart.cpp
  calibration/chart_layout.cpp
  calibration/color_fit.cpp
  calibration/common.cpp
  calibration/dark.cpp
  calibration/flat.cpp
  compute/devices.cpp
  compute/opencl/importer.cpp
  compute/opencl/opencl_device.cpp
  compute/opencl/pocl_setup.cpp
  compute/program_cache.cpp
  compute/sharing.cpp
  control/balance.cpp
  control/exposure.cpp
  control/grey_locus.cpp
  control/levels.cpp
  control/noise_estimate.cpp
  control/noise_model.cpp
  control/statistics.cpp
  image/color.cpp
  image/frame.cpp
  image/pixel_format.cpp
  image/raw_samples.cpp
  image/sensor_profile.cpp
  motion/flow.cpp
  motion/flow_field.cpp
  motion/lucas_kanade.cpp
  motion/meter.cpp
  motion/pyramid.cpp
  motion/sparse.cpp
  motion/tvl1.cpp
  pipeline/buffer_pool.cpp
  pipeline/fusion.cpp
  pipeline/geometry_passes.cpp
  pipeline/kernel_files.cpp
  pipeline/kernel_source.cpp
  pipeline/launcher.cpp
  pipeline/motion_settings.cpp
  pipeline/output_tail.cpp
  pipeline/pass_runner.cpp
  pipeline/pipeline.cpp
  pipeline/plan.cpp
  pipeline/plane.cpp
  pipeline/planner.cpp
  pipeline/port.cpp
  pipeline/preparer.cpp
  pipeline/readback.cpp
  pipeline/shape.cpp
  pipeline/shape_search.cpp
  pipeline/statistics_port.cpp
  pipeline/succession.cpp
  pipeline/tuned_shapes.cpp
  ${stage_sources}
  kernel_files.inc)
target_include_directories(isp PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(isp PUBLIC fmt::fmt Threads::Threads
  PRIVATE Eigen3::Eigen spdlog::spdlog OpenCL::OpenCL ${CMAKE_DL_LIBS})

if(ISPD_CUDA)
  target_sources(isp PRIVATE compute/cuda/cuda_device.cpp compute/cuda/kernel_graph.cpp compute/cuda/nvrtc.cpp)
  target_compile_definitions(isp PUBLIC ISPD_CUDA)
endif()
