target_sources(daemon PRIVATE loopback_node.cpp loopback_sink.cpp reader_watch.cpp)
