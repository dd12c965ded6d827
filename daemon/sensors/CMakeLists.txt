target_sources(daemon PRIVATE fields.cpp lookup.cpp profile_file.cpp profile_fit.cpp tuning_files.cpp)
