#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lockblame::sink {

inline constexpr std::string_view kDefaultSocket = "/run/lockblame/events.sock";

// One sink, as --output describes it.
struct Spec {
  enum class Kind { kStdout, kFile, kJournald, kUnixListen, kUnixConnect, kOtlp, kKubernetes };

  Kind kind = Kind::kStdout;
  std::filesystem::path path;
  std::set<std::string, std::less<>> types;  // the event types to write; empty means all
  // Enough for the most events that one window can produce.
  std::size_t buffer_bytes = 4UL * 1024 * 1024;
  unsigned mode = 0660;
  std::string group;
  std::size_t readers = 16;
  bool json_message = false;
  // The URL of an otlp sink, which can hold secrets. If it is empty, OpenTelemetry's environment
  // variables are used.
  std::string url;
  bool names_other_namespaces = false;

  bool operator==(const Spec&) const = default;
};

// Parses a value of --output, which is one or more SINK[,KEY=VALUE...] with commas between them.
// Throws std::invalid_argument.
std::vector<Spec> parse_specs(std::string_view text);

// The sink's name for messages, without its options or secrets, as in file:/var/log/locks.jsonl.
std::string name_of(const Spec& spec);

}  // namespace lockblame::sink
