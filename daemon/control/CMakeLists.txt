target_sources(daemon PRIVATE
  channel.cpp
  chosen_matrix.cpp
  client.cpp
  reports.cpp
  server.cpp
  session.cpp
  socket_path.cpp)
