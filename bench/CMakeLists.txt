# The programs that table.py runs. Each peer is built where its library is installed.
add_executable(device_limits device_limits.cpp)
target_link_libraries(device_limits PRIVATE isp)

add_executable(shared_latency shared_latency.cpp)
target_link_libraries(shared_latency PRIVATE daemon)

# Declares the program `name` if all its HEADERS and LIBRARIES were found.
function(add_peer name)
  cmake_parse_arguments(PARSE_ARGV 1 peer "" "" "HEADERS;LIBRARIES")
  if("${peer_HEADERS};${peer_LIBRARIES}" MATCHES "([A-Za-z_]+)-NOTFOUND")
    message(STATUS "No ${CMAKE_MATCH_1}, so no ${name} benchmark")
    return()
  endif()
  add_executable(${name} ${name}.cpp)
  target_include_directories(${name} SYSTEM PRIVATE ${peer_HEADERS})
  target_link_libraries(${name} PRIVATE isp ${peer_LIBRARIES})
endfunction()

# Debian ships OpenCV's CMake files only with the whole of it, so look for the few parts directly.
find_path(OPENCV_HEADERS opencv2/photo.hpp PATH_SUFFIXES opencv4)
foreach(part core imgproc photo superres video)
  find_library(OPENCV_${part} opencv_${part})
  list(APPEND opencv ${OPENCV_${part}})
endforeach()
add_peer(cpu_peers HEADERS ${OPENCV_HEADERS} LIBRARIES ${opencv})
add_peer(opencl_peers HEADERS ${OPENCV_HEADERS} LIBRARIES ${opencv})

find_path(NPP_HEADERS nppcore.h PATHS /usr/local/cuda/include)
find_path(CUDART_HEADERS cuda_runtime_api.h PATHS /usr/local/cuda/include)
foreach(part cudart nppc nppicc)
  find_library(CUDA_${part} ${part} PATHS /usr/local/cuda/lib64)
  list(APPEND npp ${CUDA_${part}})
endforeach()
add_peer(npp_peers HEADERS ${NPP_HEADERS} ${CUDART_HEADERS} LIBRARIES ${npp})

add_test(NAME kernels.fit CONFIGURATIONS All
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernel_fit.py --build ${PROJECT_BINARY_DIR}
          --chain default --chain default-yuyv --chain low-power
          --target gen9 --target xe --target gfx90c --target gfx1035)
set_tests_properties(kernels.fit PROPERTIES LABELS kernels SKIP_RETURN_CODE 77 COST 200)
