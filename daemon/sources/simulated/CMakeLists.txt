target_sources(daemon PRIVATE
  backdrop.cpp
  defocus.cpp
  lighting.cpp
  sensor_model.cpp
  shapes.cpp
  simulated_source.cpp
  still_life.cpp
  stroke_font.cpp
  test_targets.cpp)
