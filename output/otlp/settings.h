// Reads where and how to export from a URL and OpenTelemetry's standard environment variables.
// Errors are thrown as std::invalid_argument, and never quote what may be a secret.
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

  // The URL without the credentials, which are sent in a header instead.
  [[nodiscard]] std::string url() const;
  // The URL for logs and errors. It lacks the credentials and the query, which may be secret.
  [[nodiscard]] std::string shown() const;
};

// Parses a URL. If `is_base` is set, /v1/logs is appended unless the path already ends with it.
Endpoint endpoint_at(const std::string& url, bool is_base);

// Parses "key=value,key=value", in which the values are percent-encoded. `origin` says where the
// text came from, such as a variable's name, and is used in the error message.
Pairs parse_pairs(const std::string& text, const std::string& origin);

struct Settings {
  Endpoint endpoint;
  Pairs headers;
  Pairs resource;
  bool gzip = true;
  http::Options http;
};

// If `url` is empty, the endpoint comes from the environment variables, or else is localhost.
Settings read_settings(const std::string& url);

}  // namespace lockblame::otlp
