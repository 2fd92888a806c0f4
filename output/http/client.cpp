#include "output/http/client.h"

#include <curl/curl.h>
#include <openssl/ssl.h>
#include <unistd.h>

#include <array>
#include <boost/url/parse.hpp>
#include <cstdlib>
#include <stdexcept>

namespace lockblame::http {
namespace {

constexpr std::size_t kLongestReply = 4UL * 1024 * 1024;
constexpr int kMostRedirects = 5;

// Finds the host's bundle of CA certificates. The same binary runs on any distribution, and they
// keep the bundle in different places.
const char* hosts_roots_of_trust() {
  if (const char* chosen = std::getenv("SSL_CERT_FILE")) return chosen;
  for (const char* bundle :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(bundle, R_OK) == 0) return bundle;
  }
  return nullptr;
}

CURL* new_handle() {
  // Do not load the host's OpenSSL configuration, which is meant for the host's own build of
  // OpenSSL. Do not clean up at exit either, since another thread may still be sending a request.
  OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr);
  CURL* handle = curl_easy_init();
  if (handle == nullptr) throw std::runtime_error("cannot start libcurl");
  return handle;
}

std::size_t append_to_body(char* bytes, std::size_t /*one*/, std::size_t count, void* reply) {
  std::string& body = static_cast<Reply*>(reply)->body;
  if (body.size() + count > kLongestReply) return 0;
  body.append(bytes, count);
  return count;
}

std::string text_info(CURL* handle, CURLINFO what) {
  const char* text = nullptr;
  curl_easy_getinfo(handle, what, &text);
  return text != nullptr ? text : "";
}

// For plain HTTP, curl reads `http_proxy` but not `HTTP_PROXY`. OpenTelemetry's exporters read
// both, so we do too. A null result leaves the choice to curl.
const char* proxy_for(const std::string& url) {
  const bool is_left_to_curl = url.starts_with("https:") || std::getenv("http_proxy") != nullptr;
  return is_left_to_curl ? nullptr : std::getenv("HTTP_PROXY");
}

}  // namespace

Client::Client(Options options)
    : options_(std::move(options)), handle_(new_handle(), curl_easy_cleanup) {
  CURL* handle = handle_.get();
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "lockblame/" LOCKBLAME_VERSION);
  curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, static_cast<long>(options_.timeout.count()));
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, append_to_body);
  curl_easy_setopt(handle, CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  curl_easy_setopt(handle, CURLOPT_CA_CACHE_TIMEOUT, 0L);
  if (options_.certificate.empty()) {
    curl_easy_setopt(handle, CURLOPT_CAINFO, hosts_roots_of_trust());
    curl_easy_setopt(handle, CURLOPT_CAPATH, std::getenv("SSL_CERT_DIR"));
  } else {
    curl_easy_setopt(handle, CURLOPT_CAINFO, options_.certificate.c_str());
  }
  if (options_.client_key.empty()) return;
  curl_easy_setopt(handle, CURLOPT_SSLCERT, options_.client_certificate.c_str());
  curl_easy_setopt(handle, CURLOPT_SSLKEY, options_.client_key.c_str());
  curl_easy_setopt(handle, CURLOPT_KEYPASSWD, "");  // so OpenSSL never prompts for a passphrase
}

Reply Client::send_once(const Request& request) {
  // The empty Expect header stops curl from waiting for "100 Continue" before it sends a large
  // body.
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl_slist_append(nullptr, "Expect:"), curl_slist_free_all);
  for (const auto* some : {&request.headers, &request.secrets}) {
    for (const auto& [name, value] : *some)
      curl_slist_append(headers.get(), std::string(name).append(": ").append(value).c_str());
  }
  Reply reply;
  std::array<char, CURL_ERROR_SIZE> detail{};
  CURL* handle = handle_.get();
  curl_easy_setopt(handle, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(handle, CURLOPT_PROXY, options_.uses_proxy ? proxy_for(request.url) : "");
  curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
  curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body.data());
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, detail.data());
  const CURLcode result = curl_easy_perform(handle);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, nullptr);
  curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &reply.status);
  // Once a status has arrived, return it even if the body was too long or was cut off. The server
  // has handled the request, so a retry would send the same data twice.
  if (reply.status < 200)
    throw std::runtime_error(detail[0] != '\0' ? detail.data() : curl_easy_strerror(result));
  curl_off_t seconds = 0;
  curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &seconds);
  reply.retry_after = std::chrono::seconds(seconds);
  reply.content_type = text_info(handle, CURLINFO_CONTENT_TYPE);
  reply.location = text_info(handle, CURLINFO_REDIRECT_URL);
  return reply;
}

// Redirects are followed here and not by curl. curl would turn the request into a GET at a 302, and
// would pass a header such as X-Api-Key on to another host.
Reply Client::send(Request request) {
  for (int redirects = 0;; ++redirects) {
    Reply reply = send_once(request);
    if ((reply.status != 307 && reply.status != 308) || redirects == kMostRedirects) return reply;
    const bool is_safe =
        reply.location.starts_with("https://") ||
        (reply.location.starts_with("http://") && request.url.starts_with("http:"));
    if (!is_safe) return reply;
    const auto from = boost::urls::parse_uri(request.url);
    const auto to = boost::urls::parse_uri(reply.location);
    if (!from || !to || from->host() != to->host()) request.secrets.clear();
    request.url = reply.location;
  }
}

}  // namespace lockblame::http
