target_sources(daemon PRIVATE file_sink.cpp)
