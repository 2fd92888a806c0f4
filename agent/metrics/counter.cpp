#include "agent/metrics/counter.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "output/event/text.h"

namespace lockblame::agent {
namespace {

Counter::Labels label_names_of(const Metric& metric) {
  Counter::Labels names;
  for (const auto name : std::views::split(metric.labels, ' '))
    names.emplace_back(name.begin(), name.end());
  return names;
}

}  // namespace

Counter::Counter(const Metric& metric, double unit, std::size_t max_series)
    : metric_(metric),
      names_(label_names_of(metric)),
      unit_(unit),
      max_series_(max_series),
      waiter_label_(std::ranges::find(names_, "waiter") - names_.begin()) {}

bool Counter::has_room_for(const Labels& key) const {
  constexpr std::size_t kOwnShare = 8;
  if (series_.size() >= max_series_) return false;
  if (series_.size() < max_series_ / 2 || waiter_label_ == names_.size()) return true;
  const auto own = series_of_waiter_.find(key[waiter_label_]);
  return own == series_of_waiter_.end() || own->second < kOwnShare;
}

void Counter::add(const Labels& values, const Cgroups& cgroups, std::uint64_t steps, Instant now) {
  // These labels keep their values even in an overflow series. They have few values, and alerts
  // select by them. Also, values such as the resources `io` and `blocking` can cover the same time,
  // which merging them would count twice.
  static const std::set<std::string_view> kAlwaysKept{"kind", "relation", "cause", "resource"};
  // Values are cut and cleaned before they are used as a key. Otherwise two different keys could be
  // rendered as the same series.
  Labels key;
  for (const auto& value : values) key.push_back(event::as_text(value.substr(0, kLongestLabel)));
  const bool has_room = series_.contains(key) || has_room_for(key);
  for (std::size_t i = 0; !has_room && i < key.size(); ++i) {
    if (!kAlwaysKept.contains(names_[i])) key[i] = "(other)";
  }
  const auto [entry, is_new] = series_.try_emplace(key);
  if (is_new && waiter_label_ < key.size()) ++series_of_waiter_[key[waiter_label_]];
  CounterSeries& series = entry->second;
  series.steps += steps;
  series.cgroups = cgroups;
  series.last_seen = now;
}

void Counter::expire(const IsAlive& is_alive, Instant now) {
  for (auto& [labels, series] : series_) {
    if (std::ranges::all_of(series.cgroups, is_alive)) series.last_seen = now;
  }
  std::erase_if(series_,
                [&](const auto& entry) { return now - entry.second.last_seen > kAfterlife; });
  series_of_waiter_.clear();
  for (const auto& [labels, series] : series_) {
    if (waiter_label_ < labels.size()) ++series_of_waiter_[labels[waiter_label_]];
  }
}

void Counter::render(std::string& page) const {
  page += metric_header(metric_);
  for (const auto& [values, series] : series_) {
    std::vector<std::string> labels;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (!values[i].empty()) labels.push_back(metric_label(names_[i], values[i]));
    }
    page += fmt::format("{}{{{}}} {}\n", metric_.name, fmt::join(labels, ","),
                        static_cast<double>(series.steps) / unit_);
  }
}

std::string metric_label(std::string_view name, std::string_view value) {
  auto label = fmt::format("{}=\"", name);
  for (const char c : event::as_text(value)) {
    if (c == '\\' || c == '"') label += '\\';
    label += c;
  }
  return label + '"';
}

std::string metric_labels(const NamedLabels& labels) {
  std::vector<std::string> written;
  for (const auto& [name, value] : labels) {
    if (!value.empty()) written.push_back(metric_label(name, value.substr(0, kLongestLabel)));
  }
  return fmt::format("{{{}}}", fmt::join(written, ","));
}

std::string metric_header(const Metric& metric) {
  return fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", metric.name, metric.help, metric.type);
}

}  // namespace lockblame::agent
