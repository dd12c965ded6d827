#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

namespace ispd::tune {

using Fields = std::map<std::string, std::string>;

struct Request {
  std::string method;
  std::string path;
  Fields query;
  Fields headers;  ///< By their names in lower case. A repeated one's values are joined with commas.
  std::string body;
};

struct Response {
  int status = 200;
  std::string body;
  std::string type = "text/plain; charset=utf-8";
  Fields headers;
};

/// Serves one request on each connection, from threads of its own.
class HttpServer {
public:
  /// Sees a request before its body is read, and gives a refusal or nothing.
  using Screen = std::function<std::optional<Response>(const Request&)>;
  using Handler = std::function<Response(const Request&)>;

  /// Port 0 takes any that is free. Throws Error if it cannot listen there.
  HttpServer(const std::string& host, int port, Screen screen, Handler handler);
  ~HttpServer();

  int port() const;

private:
  struct Running;
  std::unique_ptr<Running> running_;
};

}  // namespace ispd::tune
