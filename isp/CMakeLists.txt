find_package(spdlog REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
optional_part(CUDA TRUE "nothing to build: the driver and NVRTC are loaded at run time")

embed_files(kernel_files.inc ${PROJECT_SOURCE_DIR}/cl_kernels/*.cl ${PROJECT_SOURCE_DIR}/cl_kernels/*.h)
file(GLOB sources CONFIGURE_DEPENDS */*.cpp compute/opencl/*.cpp)

add_library(isp STATIC ${sources} kernel_files.inc)
target_include_directories(isp PUBLIC ${PROJECT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(isp PUBLIC fmt::fmt Threads::Threads
  PRIVATE Eigen3::Eigen spdlog::spdlog OpenCL::OpenCL ${CMAKE_DL_LIBS})

if(ISPD_CUDA)
  target_sources(isp PRIVATE compute/cuda/cuda_device.cpp compute/cuda/kernel_graph.cpp compute/cuda/nvrtc.cpp)
  target_compile_definitions(isp PUBLIC ISPD_CUDA)
endif()

pkg_check_modules(PANGO IMPORTED_TARGET GLOBAL pangoft2>=1.50)
optional_part(PANGO "${PANGO_FOUND}" "Pango 1.50 (libpango1.0-dev)")
if(ISPD_PANGO)
  target_sources(isp PRIVATE image/text/lettering.cpp)
  target_link_libraries(isp PRIVATE PkgConfig::PANGO)
  target_compile_definitions(isp PUBLIC ISPD_PANGO)
else()
  target_sources(isp PRIVATE image/text/left_out.cpp)
endif()
