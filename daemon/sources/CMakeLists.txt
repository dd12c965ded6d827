target_sources(daemon PRIVATE source.h)
set_target_properties(daemon PROPERTIES LINKER_LANGUAGE CXX)
add_subdirectory(simulated)
