#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <utility>

#include "output/event/gzip.h"
#include "output/event/text.h"
#include "output/http/client.h"
#include "output/otlp/messages.h"
#include "output/sink/background_writer.h"
#include "output/sink/retry_pauses.h"

namespace lockblame::sink {
namespace {

// Whether the reply is an HTML page. A proxy that wants a login answers with its form and the
// status 200, which would otherwise be taken for success.
bool is_a_web_page(const http::Reply& reply) {
  return !reply.body.empty() && (boost::icontains(reply.content_type, "html") ||
                                 boost::trim_left_copy(reply.body).starts_with('<'));
}

class OtlpReceiver : public Destination {
 public:
  OtlpReceiver(otlp::Settings settings, std::shared_ptr<const std::string> resource)
      : settings_(std::move(settings)), resource_(std::move(resource)) {}

  [[nodiscard]] Batching batching() const override {
    return {512UL * 1024, std::chrono::milliseconds(200)};
  }

  Refusal write(const std::string& records) override {
    http::Reply reply;
    try {
      reply = client_.send(request_for(records));
    } catch (const std::runtime_error& error) {
      throw Busy(without_secrets(error.what()), pauses_.next());
    }
    const bool is_success = reply.status / 100 == 2;
    if (is_success && is_a_web_page(reply)) {
      throw Busy("it answers with a web page, such as a login form, so nothing is delivered",
                 pauses_.next());
    }
    if (reply.is_busy()) throw Busy(answer_in(reply), pauses_.next(reply.retry_after));
    pauses_.reset();
    if (!is_success) return {Refusal::kAll, answer_in(reply) + "; events are being dropped"};
    const otlp::PartialSuccess partial = otlp::decode_reply(reply.body);
    return {partial.rejected, "it rejects some events: " + without_secrets(partial.message)};
  }

 private:
  [[nodiscard]] http::Request request_for(const std::string& records) const {
    http::Request request{"POST",
                          settings_.endpoint.url(),
                          {{"content-type", "application/x-protobuf"}},
                          settings_.headers,
                          otlp::encode_request(*resource_, records)};
    if (!settings_.gzip) return request;
    request.headers["content-encoding"] = "gzip";
    request.body = event::gzipped(request.body);
    return request;
  }

  // Describes a failed request for the log. The query of a redirect's URL is left out, because a
  // redirect to a login page often repeats our own URL there, which may hold secrets.
  [[nodiscard]] std::string answer_in(const http::Reply& reply) const {
    const std::string reason =
        reply.location.empty()
            ? boost::trim_copy(otlp::decode_refusal(reply.body, reply.content_type))
            : "a redirect to " + reply.location.substr(0, reply.location.find('?'));
    return fmt::format("it answers with the status {}{}", reply.status,
                       reason.empty() ? "" : ": " + without_secrets(reason));
  }

  // Masks our secrets in a receiver's error text, since that may quote the request. In a header
  // value such as "Bearer TOKEN", the last word is the secret.
  [[nodiscard]] std::string without_secrets(std::string text) const {
    const otlp::Endpoint& endpoint = settings_.endpoint;
    if (const std::size_t query = endpoint.target.find('?'); query != std::string::npos)
      boost::replace_all(text, endpoint.target.substr(query + 1), "***");
    boost::replace_all(text, endpoint.credentials.substr(endpoint.credentials.find(':') + 1),
                       "***");
    for (const auto& [name, value] : settings_.headers)
      boost::replace_all(text, value.substr(value.rfind(' ') + 1), "***");
    return event::shorten(event::as_text(text), 300);
  }

  otlp::Settings settings_;
  http::Client client_{settings_.http};
  std::shared_ptr<const std::string> resource_;
  RetryPauses pauses_;
};

}  // namespace

// The OTLP resource, which describes the sender, needs the host's name. So it is encoded when the
// first event arrives. It needs no mutex, because it is set before the writer's thread gets its
// first record, and never changes.
std::unique_ptr<Sink> open_otlp(const Spec& spec, const Notify& notify) {
  const otlp::Settings settings = otlp::read_settings(spec.url);
  const auto resource = std::make_shared<std::string>();
  const auto encode = [resource, given = settings.resource,
                       json = spec.json_message](const event::Event& event) {
    if (resource->empty()) *resource = otlp::encode_resource(event, given);
    return otlp::encode_record(event, json);
  };
  return background_sink(std::make_unique<OtlpReceiver>(settings, resource), spec, notify, encode);
}

}  // namespace lockblame::sink
