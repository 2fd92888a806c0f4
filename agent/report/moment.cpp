#include "agent/report/moment.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <optional>
#include <stdexcept>

#include "agent/options/values.h"
#include "agent/trace/envelope.h"
#include "output/event/units.h"

namespace lockblame::agent {
namespace {

using event::Time;
using std::chrono::seconds;

bool strip_suffix(std::string& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.resize(text.size() - suffix.size());
  return true;
}

std::tm fields_of(Time time, bool utc) {
  const std::time_t since_epoch = time.time_since_epoch() / seconds(1);
  std::tm fields{};
  (utc ? gmtime_r : localtime_r)(&since_epoch, &fields);
  return fields;
}

std::optional<Time> parse_as(const char* format, const std::string& text, bool utc, Time now) {
  std::tm fields = fields_of(now, utc);
  fields.tm_hour = fields.tm_min = fields.tm_sec = 0;
  const char* rest = strptime(text.c_str(), format, &fields);
  if (rest == nullptr || *rest != '\0') return std::nullopt;
  std::tm normalised = fields;
  timegm(&normalised);
  if (normalised.tm_mday != fields.tm_mday) return std::nullopt;  // such as February 30
  const auto days_back = [&](int days) {
    std::tm day = fields;
    day.tm_mday -= days;
    day.tm_isdst = -1;
    return Time(seconds(utc ? timegm(&day) : std::mktime(&day)));
  };
  const bool has_date = std::string_view(format).starts_with("%F");
  return days_back(!has_date && days_back(0) > now ? 1 : 0);
}

// Replaces a leading "today" or "yesterday" with that day's date, as in "2026-01-08 23:00".
void spell_out_day(std::string& text, bool utc, Time now) {
  for (const auto& [word, days_ago] :
       {std::pair<std::string_view, int>("today", 0), {"yesterday", 1}}) {
    if (!text.starts_with(word)) continue;
    std::tm day = fields_of(now, utc);
    day.tm_mday -= days_ago;
    timegm(&day);
    text.replace(0, word.size(), fmt::format("{:%F}", day));
  }
}

std::optional<Time> parse_clock_time(std::string text, Time now) {
  const bool utc = strip_suffix(text, " UTC") || strip_suffix(text, "Z");
  spell_out_day(text, utc, now);
  std::ranges::replace(text, 'T', ' ');
  for (const char* format : {"%F %T", "%F %R", "%F", "%T", "%R"}) {
    if (const auto time = parse_as(format, text, utc, now)) return time;
  }
  return std::nullopt;
}

std::optional<Time> parse_ago(std::string text, Time now) {
  if (text == "now") return now;
  strip_suffix(text, " ago");
  if (text.starts_with('-')) text.erase(0, 1);
  try {
    return std::chrono::floor<Time::duration>(now - parse_duration(text));
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

}  // namespace

Time parse_moment(const std::string& text, Time now) {
  if (const auto time = event::parse_time(text)) return *time;
  if (const auto time = parse_clock_time(text, now)) return *time;
  if (const auto time = parse_ago(text, now)) return *time;
  throw std::invalid_argument(fmt::format(
      "'{}' is not a time: give one such as 10m (ago), 10:15, yesterday, '2026-01-09 10:15' or "
      "2026-01-09T10:15:00Z",
      text));
}

analysis::Period TypedPeriod::resolve() const {
  const auto now = time_now();
  analysis::Period period;
  if (!since.empty()) period.from = parse_moment(since, now);
  if (!until.empty()) period.to = parse_moment(until, now);
  const bool ends_at_time_of_day = until.find(':') <= 2;
  if (period.to < period.from && ends_at_time_of_day)
    period.to = parse_moment(until, period.from + std::chrono::days(1));
  if (period.to < period.from) throw std::invalid_argument("--since is later than --until");
  return period;
}

OptionTable period_options(TypedPeriod& period) {
  const auto checked_into = [](std::string& target) {
    return [&target](const std::string& text) {
      parse_moment(text, time_now());
      target = text;
    };
  };
  return {{"since", "TIME",
           "Only events from this time on, as in 10m (ago), 23:00, yesterday or '2026-01-09 10:15'",
           checked_into(period.since)},
          {"until", "TIME", "Only events up to this time", checked_into(period.until)}};
}

}  // namespace lockblame::agent
