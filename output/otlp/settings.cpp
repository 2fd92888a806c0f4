#include "output/otlp/settings.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/pct_string_view.hpp>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace lockblame::otlp {
namespace {

constexpr std::string_view kLogsPath = "/v1/logs";

struct Variable {
  std::string name;
  std::string value;  // empty if it is not set

  void require(bool holds, std::string_view rule) const {
    if (!holds) throw std::invalid_argument(fmt::format("{}: {}", name, rule));
  }
};

Variable variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return {name, boost::trim_copy(std::string(value != nullptr ? value : ""))};
}

// Reads OTEL_EXPORTER_OTLP_LOGS_<suffix>, or else the general OTEL_EXPORTER_OTLP_<suffix>.
Variable exporter_variable(const std::string& suffix) {
  const Variable own = variable("OTEL_EXPORTER_OTLP_LOGS_" + suffix);
  return own.value.empty() ? variable("OTEL_EXPORTER_OTLP_" + suffix) : own;
}

Endpoint choose_endpoint(const std::string& url) {
  if (!url.empty()) return endpoint_at(url, true);
  const Variable given = exporter_variable("ENDPOINT");
  if (given.value.empty()) return endpoint_at("http://localhost:4318", true);
  try {
    return endpoint_at(given.value, given.name.find("_LOGS_") == std::string::npos);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}: {}", given.name, error.what()));
  }
}

std::string base64(const std::string& bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

Pairs read_headers(const Endpoint& endpoint) {
  constexpr std::size_t kLongestHeader = 16UL * 1024;
  const Variable given = exporter_variable("HEADERS");
  Pairs headers;
  for (const auto& [name, value] : parse_pairs(given.value, given.name)) {
    given.require(boost::all(name, boost::is_alnum() || boost::is_any_of("-_.")) &&
                      boost::all(value, !boost::is_cntrl()),
                  "a header has a character that HTTP does not allow");
    given.require(name.size() + value.size() <= kLongestHeader, "a header is over 16 KiB");
    headers[boost::to_lower_copy(name)] = value;
  }
  if (!endpoint.credentials.empty())
    headers.try_emplace("authorization", "Basic " + base64(endpoint.credentials));
  return headers;
}

std::string readable_file(const std::string& suffix) {
  const Variable given = exporter_variable(suffix);
  // The error must not show the value, in case someone has set the variable to a private key
  // itself, and not to the path of the key's file.
  const bool is_readable = given.value.empty() || access(given.value.c_str(), R_OK) == 0;
  given.require(is_readable, fmt::format("cannot read that file: {}", std::strerror(errno)));
  return given.value;
}

std::chrono::milliseconds read_timeout() {
  const Variable given = exporter_variable("TIMEOUT");
  if (given.value.empty()) return http::Options().timeout;
  int millis = -1;
  const auto [end, error] =
      std::from_chars(given.value.data(), given.value.data() + given.value.size(), millis);
  given.require(*end == '\0' && millis >= 0, "give a number of milliseconds");
  return std::chrono::milliseconds(millis == 0 ? INT_MAX : millis);  // zero is no limit
}

}  // namespace

std::string Endpoint::url() const {
  return fmt::format("{}://{}{}", is_secure ? "https" : "http", authority, target);
}

std::string Endpoint::shown() const {
  const std::string whole = url();
  return whole.substr(0, whole.find('?'));
}

Endpoint endpoint_at(const std::string& url, bool is_base) {
  const bool is_secure = boost::istarts_with(url, "https://");
  // Boost 1.81 fails an assertion on some URLs that have no host. So a URL that does not start with
  // http:// or https:// is replaced by "http://", which is safe to parse and is then rejected.
  const bool is_http = is_secure || boost::istarts_with(url, "http://");
  const auto parsed = boost::urls::parse_uri(is_http ? std::string_view(url) : "http://");
  if (!parsed || parsed->host().empty() || (parsed->has_port() && parsed->port_number() == 0))
    throw std::invalid_argument("give a URL such as http://collector:4318 or https://loki/otlp");
  std::string target(parsed->encoded_path());
  if (is_base) boost::trim_right_if(target, boost::is_any_of("/"));
  if (is_base && !target.ends_with(kLogsPath)) target += kLogsPath;
  if (target.empty()) target = "/";
  if (parsed->has_query()) target += '?' + std::string(parsed->encoded_query());
  return {is_secure, std::string(parsed->encoded_host_and_port()), target,
          parsed->has_userinfo() ? parsed->user() + ':' + parsed->password() : ""};
}

Pairs parse_pairs(const std::string& text, const std::string& origin) {
  std::vector<std::string> items;
  boost::split(items, text, boost::is_any_of(","));
  Pairs pairs;
  for (const std::string& item : items) {
    if (boost::trim_copy(item).empty()) continue;
    const std::size_t equals = item.find('=');
    const std::string key = boost::trim_copy(item.substr(0, equals));
    const std::string encoded = boost::trim_copy(item.substr(equals + 1));
    const auto value = boost::urls::make_pct_string_view(encoded);
    if (equals == item.npos || key.empty() || !value)
      throw std::invalid_argument(origin + ": give KEY=VALUE,KEY=VALUE, with % written as %25");
    pairs[key] = value->decode();
  }
  return pairs;
}

Settings read_settings(const std::string& url) {
  const Variable protocol = exporter_variable("PROTOCOL");
  protocol.require(protocol.value.empty() || boost::iequals(protocol.value, "http/protobuf"),
                   "only http/protobuf is spoken; a collector takes it on port 4318");
  const Variable compression = exporter_variable("COMPRESSION");
  const bool gzip = compression.value.empty() || boost::iequals(compression.value, "gzip");
  compression.require(gzip || boost::iequals(compression.value, "none"), "give gzip or none");
  const Variable attributes = variable("OTEL_RESOURCE_ATTRIBUTES");
  const Endpoint endpoint = choose_endpoint(url);
  Settings settings{endpoint,
                    read_headers(endpoint),
                    parse_pairs(attributes.value, attributes.name),
                    gzip,
                    {read_timeout(), readable_file("CERTIFICATE"),
                     readable_file("CLIENT_CERTIFICATE"), readable_file("CLIENT_KEY")}};
  exporter_variable("CLIENT_KEY")
      .require(settings.http.client_key.empty() == settings.http.client_certificate.empty(),
               "give a client's certificate and its key together");
  if (const Variable service = variable("OTEL_SERVICE_NAME"); !service.value.empty())
    settings.resource["service.name"] = service.value;
  return settings;
}

}  // namespace lockblame::otlp
