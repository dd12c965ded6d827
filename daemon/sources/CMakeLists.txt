target_sources(daemon PRIVATE file_source.cpp)
add_subdirectory(simulated)
