#include "output/otlp/messages.h"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "output/event/json.h"
#include "output/event/text.h"

namespace lockblame::otlp {
namespace {

using Writer = protozero::pbf_writer;

// The protobuf field numbers, with one enum for each OTLP message type.
enum AnyValueField {
  kStringValue = 1,
  kBoolValue = 2,
  kIntValue = 3,
  kDoubleValue = 4,
  kArrayValue = 5
};
enum ArrayValueField { kValues = 1 };
enum KeyValueField { kKey = 1, kValue = 2 };
enum ResourceField { kResourceAttributes = 1 };
enum RecordField {
  kTime = 1,
  kSeverityNumber = 2,
  kSeverityText = 3,
  kBody = 5,
  kRecordAttributes = 6,
  kObservedTime = 11,
  kEventName = 12
};
enum ScopeField { kScopeName = 1 };
enum ScopeLogsField { kScope = 1, kLogRecords = 2 };
enum ResourceLogsField { kResource = 1, kScopeLogs = 2 };
enum RequestField { kResourceLogs = 1 };
enum ReplyField { kPartialSuccess = 1 };
enum PartialSuccessField { kRejected = 1, kErrorMessage = 2 };
enum StatusField { kStatusMessage = 2 };

enum Severity { kInfo = 9, kWarn = 13 };

// Writes OTLP attributes. Empty texts and flags that are not set are left out.
class Attributes {
 public:
  Attributes(Writer& owner, int field) : owner_(owner), field_(field) {}

  void text(const std::string& key, std::string_view value) {
    if (value.empty()) return;
    Writer pair = named(key);
    Writer(pair, kValue).add_string(kStringValue, event::as_text(value));
  }

  void list_of_one(const std::string& key, std::string_view value) {
    if (value.empty()) return;
    Writer pair = named(key);
    Writer any(pair, kValue);
    Writer list(any, kArrayValue);
    Writer(list, kValues).add_string(kStringValue, event::as_text(value));
  }

  void number(const std::string& key, std::uint64_t value) {
    Writer pair = named(key);
    Writer(pair, kValue).add_int64(kIntValue, static_cast<std::int64_t>(value));
  }

  void fraction(const std::string& key, double value) {
    Writer pair = named(key);
    Writer(pair, kValue).add_double(kDoubleValue, value);
  }

  void flag(const std::string& key, bool is_set) {
    if (!is_set) return;
    Writer pair = named(key);
    Writer(pair, kValue).add_bool(kBoolValue, true);
  }

 private:
  Writer named(const std::string& key) {
    Writer pair(owner_, field_);
    pair.add_string(kKey, event::as_text(key));
    return pair;
  }

  Writer& owner_;
  int field_;
};

// OpenTelemetry's conventions keep an image's tag apart from its name. A colon before the last
// slash marks a registry's port and not a tag, and what follows an @ is a digest.
void add_image(Attributes& to, const std::string& prefix, std::string_view image) {
  image = image.substr(0, image.find('@'));
  const std::size_t colon = image.find(':', image.rfind('/') + 1);
  const bool has_tag = colon != image.npos && !image.starts_with("sha256:");
  to.text(prefix + "container.image.name", has_tag ? image.substr(0, colon) : image);
  if (has_tag) to.list_of_one(prefix + "container.image.tags", image.substr(colon + 1));
}

void add_pod(Attributes& to, const std::string& prefix, const event::Workload& workload) {
  to.text(prefix + "k8s.namespace.name", workload.k8s_namespace);
  to.text(prefix + "k8s.pod.name", workload.pod_name);
  to.text(prefix + "k8s.container.name", workload.k8s_container);
}

// The waiter's attributes have OpenTelemetry's standard names, such as `container.id`. Those of
// other parties have a prefix, as in `lockblame.holder.container.id`.
void add_party(Attributes& to, const std::string& role, const event::Party& party) {
  const event::Workload& workload = party.workload;
  const std::string own = "lockblame." + role;
  const std::string prefix = role == "waiter" ? "" : own + '.';
  to.text(own + ".name", workload.name);
  to.text(own + ".state", word(party.state));
  to.text(own + ".syscall", party.syscall);
  to.text(own + ".caller", party.caller);
  to.text(prefix + "container.id", workload.container_id);
  to.text(prefix + "container.name", workload.container_name);
  add_image(to, prefix, workload.image);
  to.text(prefix + "container.runtime.name", workload.runtime);
  add_pod(to, prefix, workload);
  // A cluster's collector sets the standard `k8s.*` attributes to the pod that sent the record,
  // which is the agent's pod. So the waiter's pod is also named under `lockblame.waiter.`.
  if (prefix.empty()) add_pod(to, own + '.', workload);
  to.text(prefix + "k8s.pod.uid", workload.pod_uid);
  to.text(prefix + "k8s." + boost::to_lower_copy(workload.owner_kind) + ".name",
          workload.owner_name);
  to.text(prefix + "process.linux.cgroup", workload.cgroup_path);
  for (const auto& [key, value] : workload.labels)
    to.text(prefix + (workload.pod_name.empty() ? "container.label." : "k8s.pod.label.") + key,
            value);
  if (!party.process) return;
  to.number(prefix + "process.pid", party.process->pid);
  to.text(prefix + "process.executable.name", party.process->name);
  to.number(prefix + "thread.id", party.process->thread_id);
  to.text(prefix + "thread.name", party.process->thread_name);
}

void add_awaited(Attributes& to, const event::Awaited& awaited) {
  if (const auto* cause = std::get_if<event::Cause>(&awaited)) {
    to.text("lockblame.cause.kind", word(cause->kind));
    to.text("lockblame.cause.device", cause->device);
    to.text("lockblame.cause.limit", cause->limit);
    to.text("lockblame.cause.path", cause->path);
    to.text("lockblame.cause.server", cause->server);
  } else {
    to.text("lockblame.lock.name", std::get<event::Lock>(awaited).name);
    to.text("lockblame.lock.kind", std::get<event::Lock>(awaited).kind);
  }
}

void add_waiting(Attributes& to, const event::Waiting& waiting) {
  to.text("lockblame.relation", word(waiting.relation));
  to.text("lockblame.unknown_reason", word(waiting.unknown_reason));
  add_awaited(to, waiting.awaited);
  if (waiting.waiter) add_party(to, "waiter", *waiting.waiter);
  if (waiting.holder) add_party(to, "holder", *waiting.holder);
  if (waiting.suspect) add_party(to, "suspect", *waiting.suspect);
}

void add_details(Attributes& to, const event::Row& row) {
  to.number("lockblame.wait.total_ns", row.wait.total.count());
  to.number("lockblame.wait.count", row.wait.count);
  to.flag("lockblame.folded", row.folded);
  add_waiting(to, row);
}

void add_details(Attributes& to, const event::LongWait& wait) {
  to.text("lockblame.stall.id", wait.id);
  to.text("lockblame.stall.state", wait.ongoing ? "ongoing" : "ended");
  to.number("lockblame.stall.duration_ns", wait.duration.count());
  to.flag("lockblame.stall.deadlock", wait.deadlock);
  add_waiting(to, wait);
  if (wait.root_cause) add_party(to, "root_cause", *wait.root_cause);
  if (wait.root_suspect) add_party(to, "root_suspect", *wait.root_suspect);
}

void add_details(Attributes& to, const event::Incident& incident) {
  to.text("lockblame.incident.id", incident.id);
  to.text("lockblame.incident.state", incident.ongoing ? "ongoing" : "ended");
  to.number("lockblame.incident.duration_ns", incident.duration.count());
  to.fraction("lockblame.incident.share", incident.share);
  to.flag("lockblame.incident.deadlock", incident.deadlock);
  to.text("lockblame.advice", incident.advice);
  add_awaited(to, incident.awaited);
  add_party(to, "waiter", incident.waiter);
  if (incident.culprit) add_party(to, "culprit", *incident.culprit);
  if (incident.suspect) add_party(to, "suspect", *incident.suspect);
}

void add_details(Attributes& to, const event::Pressure& pressure) {
  to.number("lockblame.pressure.lock_ns", pressure.lock.count());
  to.number("lockblame.pressure.blocking_ns", pressure.blocking.count());
  add_party(to, "waiter", pressure.waiter);
}

void add_details(Attributes& to, const event::Status& status) {
  to.text("lockblame.phase", word(status.phase));
}

}  // namespace

// Workloads are attributes of each record and not of the resource, because Loki would otherwise
// make a stream for each pod.
//
// service.instance.id is the host's name, so that Loki makes one stream for each host. A stream
// refuses entries that are an hour older than its newest. If hosts shared a stream, a host that had
// been offline would lose the events that it had buffered meanwhile.
std::string encode_resource(const event::Event& any, Pairs given) {
  given.insert({{"service.name", "lockblame"},
                {"service.version", LOCKBLAME_VERSION},
                {"service.instance.id", any.host_name},
                {"host.name", any.host_name},
                {"os.type", "linux"},
                {"os.version", any.kernel}});
  std::string bytes;
  Writer resource(bytes);
  Attributes attributes(resource, kResourceAttributes);
  for (const auto& [key, value] : given) attributes.text(key, value);
  return bytes;
}

std::string encode_record(const event::Event& event, bool json_body) {
  const std::string type(word(type_of(event.body)));
  const std::string json = event::to_json(event);
  const auto time = std::chrono::nanoseconds(event.timestamp.time_since_epoch()).count();
  std::string bytes;
  {
    Writer scope_logs(bytes);
    Writer record(scope_logs, kLogRecords);
    record.add_fixed64(kTime, time);
    record.add_fixed64(kObservedTime, time);
    record.add_enum(kSeverityNumber, event.warning ? kWarn : kInfo);
    record.add_string(kSeverityText, event.warning ? "warning" : "info");
    record.add_string(kEventName, "lockblame." + type);
    Writer(record, kBody)
        .add_string(kStringValue, json_body ? json : event::as_text(event.message));
    Attributes attributes(record, kRecordAttributes);
    attributes.text("lockblame.type", type);
    attributes.text("log.record.uid", fmt::format("{}-{}", event.run_id, event.seq));
    if (!json_body) attributes.text("log.record.original", json);
    std::visit([&](const auto& body) { add_details(attributes, body); }, event.body);
  }
  return bytes;
}

std::string encode_request(std::string_view resource, std::string_view records) {
  std::string scope_logs;
  {
    Writer writer(scope_logs);
    Writer(writer, kScope).add_string(kScopeName, "lockblame");
  }
  scope_logs += records;
  std::string bytes;
  {
    Writer request(bytes);
    Writer logs(request, kResourceLogs);
    logs.add_message(kResource, resource.data(), resource.size());
    logs.add_message(kScopeLogs, scope_logs);
  }
  return bytes;
}

PartialSuccess decode_reply(std::string_view body) {
  using protozero::pbf_wire_type;
  using protozero::tag_and_type;
  try {
    protozero::pbf_reader reply(body.data(), body.size());
    if (!reply.next(kPartialSuccess, pbf_wire_type::length_delimited)) return {};
    PartialSuccess found;
    for (auto partial = reply.get_message(); partial.next();) {
      if (partial.tag_and_type() == tag_and_type(kRejected, pbf_wire_type::varint)) {
        found.rejected = std::max<std::int64_t>(partial.get_int64(), 0);
      } else if (partial.tag_and_type() ==
                 tag_and_type(kErrorMessage, pbf_wire_type::length_delimited)) {
        found.message = partial.get_string();
      } else {
        partial.skip();
      }
    }
    return found;
  } catch (const protozero::exception&) {
    return {};
  }
}

std::string decode_refusal(std::string_view body, std::string_view content_type) {
  if (content_type.find("protobuf") == content_type.npos) return std::string(body);
  try {
    protozero::pbf_reader status(body.data(), body.size());
    return status.next(kStatusMessage, protozero::pbf_wire_type::length_delimited)
               ? status.get_string()
               : "";
  } catch (const protozero::exception&) {
    return "";
  }
}

}  // namespace lockblame::otlp
