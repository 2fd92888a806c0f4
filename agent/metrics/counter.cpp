#include "agent/metrics/counter.h"

#include <fmt/format.h>

#include <algorithm>

#include "output/event/text.h"

namespace lockblame::agent {

Counter::Counter(std::string name, std::string help, Labels names, double unit,
                 std::size_t max_series)
    : name_(std::move(name)),
      help_(std::move(help)),
      names_(std::move(names)),
      unit_(unit),
      max_series_(max_series) {}

void Counter::add(const Labels& values, const Cgroups& cgroups, std::uint64_t steps, Time now) {
  // Made text before it is a key, so that no two series can be written alike.
  Labels key;
  for (const auto& value : values) key.push_back(event::as_text(value.substr(0, kLongestLabel)));
  const bool has_room = series_.size() < max_series_ || series_.contains(key);
  for (std::size_t i = 0; !has_room && i < key.size(); ++i) {
    // These have few values, and alerts choose by them.
    if (names_[i] != "kind" && names_[i] != "relation") key[i] = "(other)";
  }
  auto& series = series_[key];
  series.steps += steps;
  series.cgroups = cgroups;
  series.last_seen = now;
}

void Counter::expire(const IsAlive& is_alive, Time now) {
  for (auto& [labels, series] : series_) {
    if (std::ranges::all_of(series.cgroups, is_alive)) series.last_seen = now;
  }
  std::erase_if(series_,
                [&](const auto& entry) { return now - entry.second.last_seen > kAfterlife; });
}

void Counter::render(std::string& page) const {
  page += metric_header(name_, "counter", help_);
  for (const auto& [values, series] : series_) {
    std::vector<std::string> labels;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (!values[i].empty()) labels.push_back(metric_label(names_[i], values[i]));
    }
    page += fmt::format("{}{{{}}} {}\n", name_, fmt::join(labels, ","),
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

std::string metric_header(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
}

}  // namespace lockblame::agent
