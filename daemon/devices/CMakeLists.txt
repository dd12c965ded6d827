target_sources(daemon PRIVATE controls.cpp device_node.cpp loopbacks.cpp sensor_controls.cpp sensor_facts.cpp)
