target_sources(daemon PRIVATE
  before_after.cpp
  frame_loop.cpp
  job.cpp
  pass_times.cpp
  signals.cpp)
