#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <ctime>
#include <random>
#include <utility>

#include "output/event/text.h"
#include "output/otlp/http_client.h"
#include "output/otlp/messages.h"
#include "output/sink/background_writer.h"

namespace lockblame::sink {
namespace {

using namespace std::chrono_literals;
using Millis = std::chrono::milliseconds;

constexpr Millis kFirstPause = 500ms;
constexpr Millis kLongestPause = 30s;
constexpr std::chrono::seconds kLongestAskedPause = 1h;

// Seconds, or a date. Zero if it is neither.
Millis asked_pause(const std::string& retry_after) {
  std::int64_t seconds = 0;
  std::from_chars(retry_after.data(), retry_after.data() + retry_after.size(), seconds);
  std::tm date{};
  if (strptime(retry_after.c_str(), "%a, %d %b %Y %T GMT", &date) != nullptr)
    seconds = timegm(&date) - std::time(nullptr);
  return std::clamp(std::chrono::seconds(seconds), 0s, kLongestAskedPause);
}

class OtlpReceiver : public Destination {
 public:
  OtlpReceiver(const otlp::Settings& settings, std::shared_ptr<const std::string> resource,
               Notify notify)
      : client_(settings),
        headers_(settings.headers),
        resource_(std::move(resource)),
        notify_(std::move(notify)) {}

  [[nodiscard]] Batching batching() const override { return {512UL * 1024, 200ms}; }

  std::size_t write(const std::string& records) override {
    otlp::HttpReply reply;
    try {
      reply = client_.post(otlp::encode_request(*resource_, records));
    } catch (const std::runtime_error& error) {
      throw Busy(error.what(), next_pause());
    }
    const std::string answer = fmt::format("it answers with the status {}", reply.status);
    if (reply.status == 429 || (reply.status >= 502 && reply.status <= 504))
      throw Busy(answer, std::max(next_pause(), asked_pause(reply.retry_after)));
    pause_ = kFirstPause;
    if (reply.status / 100 != 2) {
      complain(answer + ", so events are being dropped");
      return kAllRefused;
    }
    const otlp::PartialSuccess partial = otlp::decode_reply(reply.body);
    if (partial.rejected > 0)
      complain("it rejects some events: " + without_secrets(partial.message));
    return partial.rejected;
  }

 private:
  // Chance keeps a fleet of agents from all coming back at once.
  Millis next_pause() {
    const Millis most = std::exchange(pause_, std::min(2 * pause_, kLongestPause));
    return Millis(std::uniform_int_distribution(most.count() / 2, most.count())(dice_));
  }

  // A receiver may quote the request. A value such as "Bearer TOKEN" ends in its secret.
  [[nodiscard]] std::string without_secrets(std::string text) const {
    for (const auto& [name, value] : headers_)
      boost::replace_all(text, value.substr(value.rfind(' ') + 1), "***");
    return event::shorten(event::as_text(text), 300);
  }

  void complain(const std::string& trouble) {
    const auto now = std::chrono::steady_clock::now();
    if (now < quiet_until_) return;
    quiet_until_ = now + 10min;
    notify_(trouble);
  }

  otlp::HttpClient client_;
  otlp::Pairs headers_;
  std::shared_ptr<const std::string> resource_;
  Notify notify_;
  Millis pause_ = kFirstPause;
  std::minstd_rand dice_{std::random_device()()};
  std::chrono::steady_clock::time_point quiet_until_;
};

}  // namespace

// The first event tells the host's name. That is noted before the writer's thread has any work.
std::unique_ptr<Sink> open_otlp(const Spec& spec, const Notify& notify) {
  const otlp::Settings settings = otlp::read_settings(spec.url);
  const auto resource = std::make_shared<std::string>();
  const auto encode = [resource, given = settings.resource,
                       json = spec.json_message](const event::Event& event) {
    if (resource->empty()) *resource = otlp::encode_resource(event, given);
    return otlp::encode_record(event, json);
  };
  return background_sink(std::make_unique<OtlpReceiver>(settings, resource, notify), spec, notify,
                         encode);
}

}  // namespace lockblame::sink
