#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "agent/options/values.h"

namespace lockblame::agent {
namespace {

struct DurationSuffix {
  std::string_view name;
  long double nanos;
};

constexpr DurationSuffix kUnits[] = {{"ns", 1},     {"us", 1e3},   {"µs", 1e3},   {"μs", 1e3},
                                     {"ms", 1e6},   {"s", 1e9},    {"sec", 1e9},  {"m", 60e9},
                                     {"min", 60e9}, {"h", 3600e9}, {"d", 86400e9}};
constexpr long double kTenYears = 3650 * 86400e9L;
constexpr std::string_view kDigits = "0123456789.";

// Removes the first `length` characters, and the spaces after them.
std::string_view take(std::string_view& text, std::size_t length) {
  const auto taken = text.substr(0, length);
  text.remove_prefix(std::min(text.find_first_not_of(' ', taken.size()), text.size()));
  return taken;
}

// Removes one number and its unit, such as "30m", from the start of `text`. Returns that duration
// in nanoseconds.
std::optional<long double> take_term(std::string_view& text) {
  const auto digits = take(text, text.find_first_not_of(kDigits));
  const auto name = take(text, text.find_first_of("0123456789. "));
  const auto* unit = std::ranges::find(kUnits, name, &DurationSuffix::name);
  double number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end() || unit == std::end(kUnits)) return std::nullopt;
  return number * unit->nanos;
}

}  // namespace

std::chrono::nanoseconds parse_duration(std::string_view text) {
  if (text == "0") return {};
  long double nanos = 0;
  auto rest = text;
  do {
    const auto term = take_term(rest);
    if (!term) {
      throw std::invalid_argument(fmt::format(
          "'{}' is not a duration: give a number and a unit, as in 250us, 10ms, 1.5s or 2m", text));
    }
    nanos += *term;
  } while (!rest.empty());
  if (nanos > kTenYears) throw std::invalid_argument(fmt::format("'{}' is over ten years", text));
  return std::chrono::nanoseconds(std::llround(nanos));
}

}  // namespace lockblame::agent
