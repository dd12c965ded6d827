target_sources(daemon PRIVATE device_node.cpp)
