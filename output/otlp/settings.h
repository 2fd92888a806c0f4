// Where and how to export, by a URL and OpenTelemetry's standard variables. Errors are
// std::invalid_argument, and never quote what may be a secret.
#pragma once

#include <chrono>
#include <map>
#include <string>

namespace lockblame::otlp {

using Pairs = std::map<std::string, std::string>;

struct Endpoint {
  bool is_secure = false;
  std::string host;
  std::string port;
  std::string authority;    // the two as they were written
  std::string target;       // the path, and any query
  std::string credentials;  // "user:password"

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
  std::chrono::milliseconds timeout{10'000};
  std::string certificate;  // these three are files
  std::string client_certificate;
  std::string client_key;
};

// An empty URL leaves the choice to the variables.
Settings read_settings(const std::string& url);

}  // namespace lockblame::otlp
