target_sources(daemon PRIVATE file_sink.cpp)
add_subdirectory(drm)
add_subdirectory(loopback)
