#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "agent/metrics/catalog.h"

namespace lockblame::agent {

inline constexpr std::size_t kLongestLabel = 256;

// A Prometheus counter with a bounded number of series.
class Counter {
 public:
  using Instant = std::chrono::steady_clock::time_point;
  using Labels = std::vector<std::string>;

  using Cgroups = std::vector<std::uint64_t>;
  using IsAlive = std::function<bool(std::uint64_t cgroup)>;

  static constexpr std::chrono::minutes kAfterlife{10};

  // The amounts that add() sums are divided by `unit` when they are rendered. For example, 1e9
  // shows a count of nanoseconds as seconds.
  Counter(const Metric& metric, double unit, std::size_t max_series);

  // Adds the amount `steps` to the series with these label values. If there is no room for a new
  // series, the amount goes to an overflow series, in which labels such as `waiter` have the value
  // `(other)`. Once half of `max_series` is used, only a waiter with few series gets a new one, so
  // that one waiter cannot use them all up.
  void add(const Labels& values, const Cgroups& cgroups, std::uint64_t steps, Instant now);

  // Forgets a series if, for the last kAfterlife, nothing was added to it and one of its cgroups no
  // longer existed.
  void expire(const IsAlive& is_alive, Instant now);

  void render(std::string& page) const;

 private:
  [[nodiscard]] bool has_room_for(const Labels& key) const;

  struct CounterSeries {
    std::uint64_t steps = 0;
    Cgroups cgroups;
    Instant last_seen;
  };

  Metric metric_;
  Labels names_;
  double unit_;
  std::size_t max_series_;
  std::map<Labels, CounterSeries> series_;
  std::size_t waiter_label_;  // the index of "waiter" in names_, or names_.size() if absent
  std::map<std::string, std::size_t> series_of_waiter_;
};

// Formats labels as {name="value",...}. Empty values are left out, and the others are cut to
// kLongestLabel bytes.
using NamedLabels = std::vector<std::pair<std::string_view, std::string>>;
std::string metric_labels(const NamedLabels& labels);

// Formats one label as name="value", with the value escaped so that it may hold any bytes.
std::string metric_label(std::string_view name, std::string_view value);

// The HELP and TYPE lines.
std::string metric_header(const Metric& metric);

}  // namespace lockblame::agent
