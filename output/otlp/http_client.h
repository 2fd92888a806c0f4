#pragma once

#include <memory>
#include <string>

#include "output/otlp/settings.h"

namespace lockblame::otlp {

struct HttpReply {
  unsigned status = 0;
  std::string retry_after;
  std::string body;
};

// Posts to one endpoint, on a new connection each time.
class HttpClient {
 public:
  // Throws std::runtime_error for a certificate or key that it cannot use.
  explicit HttpClient(Settings settings);
  ~HttpClient();

  // Blocks for as long as finding the host takes, and then for the timeout at most. Throws
  // std::runtime_error if there is no reply.
  HttpReply post(std::string protobuf);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lockblame::otlp
