target_sources(daemon PRIVATE device_node.cpp)
target_sources(daemon PRIVATE controls.cpp loopbacks.cpp sensor_controls.cpp sensor_facts.cpp)
