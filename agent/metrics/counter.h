#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lockblame::agent {

// A Prometheus counter with a bounded number of series.
class Counter {
 public:
  using Time = std::chrono::steady_clock::time_point;
  using Labels = std::vector<std::string>;

  static constexpr std::chrono::minutes kLifetime{15};

  // `unit` is how many of the counted steps make one of the metric: 1e9 for nanoseconds as seconds.
  Counter(std::string name, std::string help, Labels names, double unit, std::size_t max_series);

  // Past the cap, a new series counts as the one whose labels are all `(other)`.
  void add(const Labels& values, std::uint64_t steps, Time now);

  // Forgets the series that have not been added to for kLifetime.
  void expire(Time now);

  void render(std::string& page) const;

 private:
  struct Series {
    std::uint64_t steps = 0;
    Time touched;
  };

  std::string name_;
  std::string help_;
  Labels names_;
  double unit_;
  std::size_t max_series_;
  std::map<Labels, Series> series_;
};

// name="value", safe whatever bytes the value holds.
std::string metric_label(std::string_view name, std::string_view value);

// The HELP and TYPE lines.
std::string metric_header(std::string_view name, std::string_view type, std::string_view help);

}  // namespace lockblame::agent
