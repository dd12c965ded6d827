target_sources(daemon PRIVATE camera.cpp known_levels.cpp procedure.cpp profile_update.cpp)
