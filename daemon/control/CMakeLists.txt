find_package(nlohmann_json REQUIRED)
target_sources(daemon PRIVATE
  channel.cpp
  client.cpp
  reports.cpp
  server.cpp
  session.cpp
  socket_path.cpp
  stream_json.cpp)
target_link_libraries(daemon PUBLIC nlohmann_json::nlohmann_json)
