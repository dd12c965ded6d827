find_package(spdlog REQUIRED)

add_library(isp STATIC
  base/log.cpp
  base/param.cpp
  base/text.cpp
  image/frame.cpp
  image/pixel_format.cpp)
target_include_directories(isp PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(isp PUBLIC fmt::fmt Threads::Threads PRIVATE spdlog::spdlog)
