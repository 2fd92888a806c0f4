// Where and how to export, by a URL and OpenTelemetry's standard variables. Errors are
// std::invalid_argument, and never quote what may be a secret.
#pragma once

#include <map>
#include <string>

#include "output/http/client.h"

namespace lockblame::otlp {

using Pairs = std::map<std::string, std::string>;

struct Endpoint {
  bool is_secure = false;
  std::string authority;    // the host and any port
  std::string target;       // the path, and any query
  std::string credentials;  // "user:password"

  // Without the credentials, which go into a header.
  [[nodiscard]] std::string url() const;
  // Without the credentials and the query.
  [[nodiscard]] std::string shown() const;
};

// A base gets /v1/logs added, unless it ends so already.
Endpoint endpoint_at(const std::string& url, bool is_base);

// "key=value,key=value", percent-encoded. `origin` names the text in an error.
Pairs parse_pairs(const std::string& text, const std::string& origin);

struct Settings {
  Endpoint endpoint;
  Pairs headers;
  Pairs resource;
  bool gzip = true;
  http::Options http;
};

// An empty URL leaves the choice to the variables.
Settings read_settings(const std::string& url);

}  // namespace lockblame::otlp
