// This sink reports each incident as a Kubernetes Event on the pod that was held up. It logs in to
// the API server with the service account of the agent's own pod.
#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "output/event/text.h"
#include "output/http/client.h"
#include "output/kubernetes/pod_events.h"
#include "output/sink/background_writer.h"
#include "output/sink/places.h"
#include "output/sink/retry_pauses.h"

namespace lockblame::sink {
namespace {

constexpr std::string_view kServiceAccount = "/var/run/secrets/kubernetes.io/serviceaccount/";

// The kubelet replaces the token every hour, so it is read for each request.
std::string service_account_token() {
  const std::string file = std::string(kServiceAccount) + "token";
  std::string token;
  if (std::ifstream(file) >> token) return token;
  throw std::runtime_error("cannot read " + file + ": the pod needs its service account's token");
}

std::string refusal_in(const http::Reply& reply) {
  const auto status = nlohmann::json::parse(reply.body, nullptr, false);
  const bool has_message = status.contains("message") && status["message"].is_string();
  return fmt::format(
      "the API server answers with the status {}: {}", reply.status,
      event::shorten(
          event::as_text(has_message ? status["message"].get<std::string>() : reply.body), 300));
}

class ApiServer : public Destination {
 public:
  // A record is the Event's path, a newline and its JSON. A server-side apply creates the Event or
  // changes it, so it does not matter whether an earlier request arrived or the Event has expired.
  Refusal write(const std::string& record) override {
    const std::size_t newline = record.find('\n');
    http::Reply reply;
    try {
      reply = client_.send({"PATCH",
                            url_ + record.substr(0, newline) + "?fieldManager=lockblame&force=true",
                            {{"content-type", "application/apply-patch+yaml"}},
                            {{"authorization", "Bearer " + service_account_token()}},
                            record.substr(newline + 1)});
    } catch (const std::runtime_error& error) {
      throw Busy(error.what(), pauses_.next());
    }
    if (reply.is_busy() || reply.status == 500)
      throw Busy(refusal_in(reply), pauses_.next(reply.retry_after));
    pauses_.reset();
    if (reply.status / 100 == 2) return {};
    return {Refusal::kAll, refusal_in(reply)};
  }

 private:
  std::string url_ = api_server_url();
  http::Client client_{
      {.certificate = std::string(kServiceAccount) + "ca.crt", .uses_proxy = false}};
  RetryPauses pauses_;
};

}  // namespace

std::unique_ptr<Sink> open_kubernetes(const Spec& spec, Notify notify) {
  const auto encode = [events = kubernetes::PodEvents(spec.names_other_namespaces)](
                          const event::Event& event) mutable {
    const auto made = events.next(event);
    return made ? made->path + '\n' + made->json : "";
  };
  return background_sink(std::make_unique<ApiServer>(), spec, std::move(notify), encode);
}

}  // namespace lockblame::sink
