#include "output/sink/spec.h"

#include <fmt/format.h>
#include <sys/un.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <map>
#include <stdexcept>

#include "output/otlp/settings.h"

#include "output/event/vocabulary.h"

namespace lockblame::sink {
namespace {

using Kind = Spec::Kind;

struct Syntax {
  Kind kind;
  std::string_view name;
  std::string_view keys;
};

constexpr Syntax kSinks[] = {
    {Kind::kStdout, "stdout", "types and buffer"},
    {Kind::kFile, "file", "types and buffer"},
    {Kind::kJournald, "journald", "types, buffer and message"},
    {Kind::kUnixListen, "unix-listen", "types, buffer, mode, group and readers"},
    {Kind::kUnixConnect, "unix-connect", "types and buffer"},
    {Kind::kOtlp, "otlp", "types, buffer and message"},
    {Kind::kKubernetes, "kubernetes", "buffer and names"},
};

const Syntax& syntax_of(Kind kind) {
  return *std::ranges::find(kSinks, kind, &Syntax::kind);
}

void require(bool holds, std::string_view text, std::string_view rule) {
  if (!holds) throw std::invalid_argument(fmt::format("'{}': {}", text, rule));
}

std::optional<std::size_t> number(std::string_view text, int base = 10) {
  std::size_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// Parses a size such as "64K". Returns 0 if the text is not a size, or the size is over 1 GiB.
std::size_t size_in_bytes(std::string_view text) {
  static const std::map<std::string, int> kShifts = {
      {"", 0},    {"b", 0},    {"k", 10}, {"kb", 10}, {"kib", 10}, {"m", 20},
      {"mb", 20}, {"mib", 20}, {"g", 30}, {"gb", 30}, {"gib", 30}};
  const auto digits = text.substr(0, text.find_first_not_of("0123456789"));
  std::string unit(text.substr(digits.size()));
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto count = number(digits).value_or(0);
  const auto shift = kShifts.find(unit);
  if (shift == kShifts.end() || count > (1UL << (30 - shift->second))) return 0;
  return count << shift->second;
}

void set_types(Spec& spec, std::string_view pair, std::string_view value) {
  std::vector<std::string> types;
  for (const std::string& type : boost::split(types, value, boost::is_any_of("+"))) {
    require(event::from_word<event::Type>(type) != event::Type::kNone, pair,
            "the types are incident, contention, stall, blocking, hang, pressure and status, "
            "joined by +");
    spec.types.emplace(type);
  }
}

void set_key(Spec& spec, std::string_view pair) {
  const auto key = pair.substr(0, pair.find('='));
  const auto value = pair.substr(std::min(key.size() + 1, pair.size()));
  const bool listens = spec.kind == Kind::kUnixListen;
  const bool is_kubernetes = spec.kind == Kind::kKubernetes;
  if (key == "types" && !is_kubernetes) {
    set_types(spec, pair, value);
  } else if (key == "buffer") {
    spec.buffer_bytes = size_in_bytes(value);
    require(spec.buffer_bytes > 0, pair, "give a size such as 64K or 4M, at most 1G");
  } else if (key == "mode" && listens) {
    require(number(value, 8).value_or(01000) <= 0777, pair, "give an octal mode such as 0660");
    spec.mode = *number(value, 8);
  } else if (key == "group" && listens) {
    spec.group = value;
    require(!value.empty(), pair, "give a group's name or number");
  } else if (key == "readers" && listens) {
    spec.readers = number(value).value_or(0);
    require(spec.readers >= 1 && spec.readers <= 512, pair, "give a number from 1 to 512");
  } else if (key == "message" && (spec.kind == Kind::kJournald || spec.kind == Kind::kOtlp)) {
    spec.json_message = value == "json";
    require(value == "json" || value == "text", pair, "give json or text");
  } else if (key == "names" && is_kubernetes) {
    spec.names_other_namespaces = value == "all";
    require(value == "all" || value == "namespace", pair, "give namespace or all");
  } else {
    const auto& syntax = syntax_of(spec.kind);
    require(false, pair, fmt::format("the keys of {} are {}", syntax.name, syntax.keys));
  }
}

Spec new_spec(Kind kind, std::string_view text) {
  const auto colon = text.find(':');
  if (kind == Kind::kOtlp) {
    const std::string url(colon == text.npos ? "" : text.substr(colon + 1));
    if (colon != text.npos) otlp::endpoint_at(url, true);
    return {.kind = kind, .json_message = true, .url = url};
  }
  Spec spec{.kind = kind, .path = colon == text.npos ? "" : text.substr(colon + 1)};
  if (kind == Kind::kUnixListen && colon == text.npos) spec.path = kDefaultSocket;
  if (kind == Kind::kStdout || kind == Kind::kJournald || kind == Kind::kKubernetes) {
    require(colon == text.npos, text, "this sink takes no path");
    return spec;
  }
  require(!spec.path.empty(), text, "a path must follow, after a colon");
  require(kind == Kind::kFile || spec.path.native().size() < sizeof(sockaddr_un::sun_path), text,
          "a socket's path has at most 107 bytes");
  return spec;
}

}  // namespace

std::vector<Spec> parse_specs(std::string_view text) {
  std::vector<Spec> specs;
  std::vector<std::string> parts;
  for (std::string_view part : boost::split(parts, text, boost::is_any_of(","))) {
    while (part.starts_with(' ')) part.remove_prefix(1);
    const auto* sink = std::ranges::find(kSinks, part.substr(0, part.find(':')), &Syntax::name);
    if (sink != std::end(kSinks)) {
      specs.push_back(new_spec(sink->kind, part));
      continue;
    }
    require(!specs.empty(), part,
            "the sinks are stdout, file:PATH, journald, unix-listen[:PATH], unix-connect:PATH, "
            "otlp[:URL] and kubernetes");
    set_key(specs.back(), part);
  }
  return specs;
}

std::string name_of(const Spec& spec) {
  const auto name = syntax_of(spec.kind).name;
  if (!spec.url.empty()) return "otlp:" + otlp::endpoint_at(spec.url, true).shown();
  return spec.path.empty() ? std::string(name) : fmt::format("{}:{}", name, spec.path.native());
}

}  // namespace lockblame::sink
