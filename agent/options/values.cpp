#include "agent/options/values.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <stdexcept>

namespace lockblame::agent {
namespace {

constexpr std::uint32_t kLastCpu = 4095;

constexpr std::array kKindsWithModes = {"rwlock", "rwsem", "percpu-rwsem", "rwlock-rt"};
constexpr std::array kKindsWithoutModes = {"spinlock", "mutex", "rt-mutex", "semaphore"};

bool among(std::string_view word, const auto& words) {
  return std::find(std::begin(words), std::end(words), word) != std::end(words);
}

std::string in_our_spelling(std::string_view word) {
  if (word == "pcpu-sem") return "percpu-rwsem";
  if (word == "rtmutex") return "rt-mutex";
  if (word == "mutex-spin") return "mutex";
  if (word == "R" || word == "r") return "read";
  if (word == "W" || word == "w") return "write";
  return std::string(word);
}

std::optional<std::string> numeric_address(std::string_view host) {
  if (host.empty()) return "0.0.0.0";
  if (host == "localhost") return "127.0.0.1";
  const bool v6 = host.starts_with('[') && host.ends_with(']');
  std::string address(v6 ? host.substr(1, host.size() - 2) : host);
  in6_addr parsed{};
  if (inet_pton(v6 ? AF_INET6 : AF_INET, address.c_str(), &parsed) != 1) return std::nullopt;
  return address;
}

}  // namespace

std::uint64_t parse_number(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error == std::errc() && end == text.end() && number >= least && number <= most) return number;
  throw std::invalid_argument(
      fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
}

bool parse_switch(std::string_view text) {
  if (among(text, std::array{"true", "True", "TRUE", "yes", "on", "1"})) return true;
  if (among(text, std::array{"false", "False", "FALSE", "no", "off", "0"})) return false;
  throw std::invalid_argument(fmt::format("'{}' is neither true nor false", text));
}

std::vector<std::uint32_t> parse_cpu_range(std::string_view text) {
  const auto dash = text.find('-', 1);
  const auto first = parse_number(text.substr(0, dash), 0, kLastCpu);
  const auto last = dash == text.npos ? first : parse_number(text.substr(dash + 1), 0, kLastCpu);
  if (last < first) throw std::invalid_argument(fmt::format("'{}' runs backwards", text));
  std::vector<std::uint32_t> cpus(last - first + 1);
  std::iota(cpus.begin(), cpus.end(), first);
  return cpus;
}

LockKind parse_lock_kind(std::string_view text) {
  const auto colon = text.find(':');
  LockKind lock{.kind = in_our_spelling(text.substr(0, colon))};
  const bool has_modes = among(lock.kind, kKindsWithModes);
  if (!has_modes && !among(lock.kind, kKindsWithoutModes)) {
    throw std::invalid_argument(fmt::format("'{}' is not a kind of lock: use {}, {}", text,
                                            fmt::join(kKindsWithoutModes, ", "),
                                            fmt::join(kKindsWithModes, ", ")));
  }
  if (colon == text.npos) return lock;
  lock.mode = in_our_spelling(text.substr(colon + 1));
  if (has_modes && (lock.mode == "read" || lock.mode == "write")) return lock;
  throw std::invalid_argument(fmt::format("'{}': {} has {}", text, lock.kind,
                                          has_modes ? "the modes read and write" : "no modes"));
}

ListenAddress parse_listen_address(std::string_view text) {
  const auto colon = text.rfind(':');
  const auto address = colon == text.npos ? std::nullopt : numeric_address(text.substr(0, colon));
  if (!address) {
    throw std::invalid_argument(
        fmt::format("'{}' is not ADDRESS:PORT, as in 127.0.0.1:9464 or [::1]:9464", text));
  }
  return {*address, static_cast<std::uint16_t>(parse_number(text.substr(colon + 1), 1, 65535))};
}

}  // namespace lockblame::agent
