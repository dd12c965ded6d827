target_sources(daemon PRIVATE displays.cpp)
