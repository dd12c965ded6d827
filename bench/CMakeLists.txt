# Debian ships OpenCV's CMake files only with the whole of it, so look for the few parts directly.
find_path(OPENCV_HEADERS opencv2/photo.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_CORE opencv_core)
find_library(OPENCV_PHOTO opencv_photo)
find_library(OPENCV_SUPERRES opencv_superres)
if(NOT OPENCV_HEADERS OR NOT OPENCV_PHOTO OR NOT OPENCV_SUPERRES)
  message(STATUS "No OpenCV, so no cpu_peers benchmark")
  return()
endif()

add_executable(cpu_peers cpu_peers.cpp)
target_include_directories(cpu_peers SYSTEM PRIVATE ${OPENCV_HEADERS})
target_link_libraries(cpu_peers PRIVATE isp ${OPENCV_CORE} ${OPENCV_PHOTO} ${OPENCV_SUPERRES})
