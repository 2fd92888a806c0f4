#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>

namespace lockblame::http {

struct Options {
  std::chrono::milliseconds timeout{10'000};
  // These three are paths of files. They are read again for each new connection, so they can be
  // rotated. Without `certificate`, the host's own certificate authorities are trusted.
  std::string certificate;
  std::string client_certificate;
  std::string client_key;
  // Whether to use the proxy in HTTPS_PROXY or HTTP_PROXY. Hosts in NO_PROXY never use it.
  bool uses_proxy = true;
};

struct Request {
  std::string method;
  std::string url;
  std::map<std::string, std::string> headers;  // headers that describe the body
  std::map<std::string, std::string> secrets;  // headers that only the host of `url` may see
  std::string body;
};

struct Reply {
  long status = 0;
  std::string content_type;
  std::string location;  // where a redirect that was not followed leads
  std::chrono::seconds retry_after{};
  std::string body;

  // Whether the server asks for the same request to be sent again later.
  [[nodiscard]] bool is_busy() const { return status == 429 || (status >= 502 && status <= 504); }
};

// Sends one request at a time, and keeps its connection open between them.
class Client {
 public:
  explicit Client(Options options);

  // Blocks for as long as finding the host takes, and then for the timeout at most. It follows the
  // redirects 307 and 308, but never from https to http. Throws std::runtime_error if no reply
  // comes.
  Reply send(Request request);

 private:
  Reply send_once(const Request& request);

  Options options_;
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace lockblame::http
