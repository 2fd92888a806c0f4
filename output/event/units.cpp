#include "output/event/units.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <algorithm>
#include <array>
#include <cctype>
#include <ctime>

namespace lockblame::event {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

struct Unit {
  const char* name;
  double nanos;
};

constexpr std::array<Unit, 5> kUnits{
    {{"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}}};

milliseconds take_fraction(const char*& rest) {
  milliseconds fraction{};
  if (*rest != '.') return fraction;
  for (int weight = 100; std::isdigit(static_cast<unsigned char>(*++rest)) != 0; weight /= 10) {
    fraction += milliseconds((*rest - '0') * weight);
  }
  return fraction;
}

}  // namespace

std::string format_duration(Nanos duration) {
  if (duration < Nanos(1000)) return fmt::format("{} ns", duration.count());
  const auto nanos = static_cast<double>(duration.count());
  const auto* unit = kUnits.begin();
  while (nanos / unit->nanos >= 999.5 && unit != &kUnits.back()) ++unit;
  const double value = nanos / unit->nanos;
  const int decimals = value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", value, decimals, unit->name);
}

std::string format_count(std::uint64_t count) {
  return fmt::format("{}", fmt::group_digits(count));
}

std::string format_count(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_share(Nanos part, Nanos whole) {
  if (part == Nanos{}) return "0%";
  if (part >= whole) return "100%";
  const double percent = 100 * (std::chrono::duration<double>(part) / whole);
  return percent < 1 ? "<1%" : fmt::format("{}%", std::min(std::lround(percent), 99L));
}

std::string list_in_words(const std::vector<std::string>& parts) {
  if (parts.size() < 2) return parts.empty() ? "" : parts.front();
  return fmt::format("{} and {}", fmt::join(parts.begin(), parts.end() - 1, ", "), parts.back());
}

std::string format_time(Time time) {
  const auto whole = std::chrono::floor<seconds>(time);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::time_t{whole.time_since_epoch().count()}),
                     (time - whole).count());
}

std::optional<Time> parse_time(std::string_view text) {
  std::string terminated(text);
  std::ranges::replace(terminated, ' ', 'T');  // RFC 3339 allows a space in place of the T
  std::tm fields{};
  const char* rest = strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  if (rest == nullptr) return std::nullopt;
  const milliseconds fraction = take_fraction(rest);
  if (strptime(rest, "%z", &fields) != terminated.c_str() + terminated.size()) return std::nullopt;
  const seconds offset(fields.tm_gmtoff);
  return Time(seconds(timegm(&fields)) - offset + fraction);
}

}  // namespace lockblame::event
