target_sources(daemon PRIVATE
  cameras.cpp
  capture_queue.cpp
  jetson.cpp
  media_graph.cpp
  mode.cpp
  route_formats.cpp
  v4l2_source.cpp
  video_node.cpp)
