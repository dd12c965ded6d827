target_sources(daemon PRIVATE loopback_node.cpp loopback_sink.cpp opener_check.cpp reader_watch.cpp)
