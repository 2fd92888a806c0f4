#include "output/otlp/http_client.h"

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <optional>

#include "output/event/gzip.h"

namespace lockblame::otlp {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using boost::system::error_code;
using Tcp = asio::ip::tcp;

constexpr std::size_t kLongestReply = 4UL * 1024 * 1024;

// OpenSSL knows only where the distribution that built it keeps its roots of trust.
void trust_the_hosts_roots(asio::ssl::context& tls) {
  tls.set_default_verify_paths();
  if (std::getenv("SSL_CERT_FILE") != nullptr) return;
  for (const char* bundle :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (SSL_CTX_load_verify_file(tls.native_handle(), bundle) == 1) break;
  }
  ERR_clear_error();
}

asio::ssl::context make_tls(const Settings& settings) {
  // The host's configuration is for its own OpenSSL. And a request may be under way at exit.
  OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, nullptr);
  asio::ssl::context tls(asio::ssl::context::tls_client);
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  tls.set_verify_mode(asio::ssl::verify_peer);
  tls.set_password_callback([](auto, auto) { return ""; });  // else it would ask at the terminal
  settings.certificate.empty() ? trust_the_hosts_roots(tls)
                               : tls.load_verify_file(settings.certificate);
  if (settings.client_key.empty()) return tls;
  tls.use_certificate_chain_file(settings.client_certificate);
  tls.use_private_key_file(settings.client_key, asio::ssl::context::pem);
  return tls;
}

// One request's steps, which share a deadline.
class Exchange {
 public:
  explicit Exchange(const Settings& settings)
      : settings_(settings),
        addresses_(Tcp::resolver(loop_).resolve(settings.endpoint.host, settings.endpoint.port)),
        deadline_(std::chrono::steady_clock::now() + settings.timeout) {}

  HttpReply post(std::string body, asio::ssl::context* tls) {
    await("cannot connect", [&](auto done) { asio::async_connect(socket_, addresses_, done); });
    if (tls == nullptr) return send(socket_, std::move(body));
    asio::ssl::stream<Tcp::socket&> stream(socket_, *tls);
    shake_hands(stream);
    return send(stream, std::move(body));
  }

 private:
  void await(const std::string& failure, const auto& start) {
    error_code result;
    start([&result](error_code error, const auto&...) { result = error; });
    loop_.restart();
    loop_.run_until(deadline_);
    if (!loop_.stopped()) {
      result = socket_.close(result);
      loop_.run();
      result = asio::error::timed_out;
    }
    if (result) throw std::runtime_error(failure + ": " + result.message());
  }

  void shake_hands(asio::ssl::stream<Tcp::socket&>& stream) {
    const std::string& host = settings_.endpoint.host;
    SSL* session = stream.native_handle();
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) != 1) {
      SSL_set_tlsext_host_name(session, host.c_str());
      SSL_set1_host(session, host.c_str());
    }
    try {
      await("TLS failed", [&](auto done) { stream.async_handshake(stream.client, done); });
    } catch (const std::runtime_error&) {
      const long verdict = SSL_get_verify_result(session);
      if (verdict == X509_V_OK) throw;
      throw std::runtime_error(std::string("its certificate is not trusted: ") +
                               X509_verify_cert_error_string(verdict));
    }
  }

  HttpReply send(auto& stream, std::string body) {
    http::request<http::string_body> request(http::verb::post, settings_.endpoint.target, 11);
    request.set(http::field::host, settings_.endpoint.authority);
    request.set(http::field::user_agent, "lockblame/" LOCKBLAME_VERSION);
    for (const auto& [name, value] : settings_.headers) request.set(name, value);
    request.set(http::field::content_type, "application/x-protobuf");
    if (settings_.gzip) request.set(http::field::content_encoding, "gzip");
    request.keep_alive(false);
    request.body() = settings_.gzip ? event::gzipped(body) : std::move(body);
    request.prepare_payload();
    await("cannot send", [&](auto done) { http::async_write(stream, request, done); });

    boost::beast::flat_buffer buffer;
    http::response_parser<http::string_body> reply;
    reply.body_limit(kLongestReply);
    reply.header_limit(64 * 1024);
    try {
      await("no reply", [&](auto done) { http::async_read(stream, buffer, reply, done); });
    } catch (const std::runtime_error&) {
      // The status stands though its body is too long or cut off, and a retry would be a repeat.
      if (!reply.is_header_done() && reply.get().count(http::field::content_length) == 0) throw;
    }
    auto& message = reply.get();
    return {message.result_int(), std::string(message[http::field::retry_after]),
            std::move(message.body())};
  }

  const Settings& settings_;
  asio::io_context loop_{1};
  Tcp::resolver::results_type addresses_;
  std::chrono::steady_clock::time_point deadline_;
  Tcp::socket socket_{loop_};
};

}  // namespace

struct HttpClient::Parts {
  Settings settings;
  std::optional<asio::ssl::context> tls;
};

HttpClient::HttpClient(Settings settings) : parts_(std::make_unique<Parts>()) {
  try {
    if (settings.endpoint.is_secure) parts_->tls = make_tls(settings);
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error("cannot use a certificate or key as PEM: " + error.code().message());
  }
  parts_->settings = std::move(settings);
}

HttpClient::~HttpClient() = default;

HttpReply HttpClient::post(std::string protobuf) {
  try {
    return Exchange(parts_->settings)
        .post(std::move(protobuf), parts_->tls ? &*parts_->tls : nullptr);
  } catch (const boost::system::system_error& error) {
    throw std::runtime_error("cannot reach the host: " + error.code().message());
  }
}

}  // namespace lockblame::otlp
