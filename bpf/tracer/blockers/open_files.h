#pragma once

#include <functional>
#include <map>

#include "bpf/probes/tables.h"
#include "bpf/tracer/pace.h"

namespace lockblame::bpf {

class Probes;

// Finds which tasks have a file open. A search reads every descriptor on the host, so each search
// looks for all the wanted keys at once. A result is cached until it is too old, or until one of
// its files is closed.
class OpenFiles {
 public:
  explicit OpenFiles(const Probes& probes) : probes_(probes) {}

  // Returns the open files that have this key, such as the address of a struct file: see
  // lb_file_key. Searches are rate-limited. If the one for this key has not been able to run yet,
  // this returns nothing, so ask again later.
  std::optional<std::vector<lb_open_file>> with_key(std::uint64_t key, Instant now);
  // Makes the next call of with_key() search for this key again, unless the last search was less
  // than half a second ago. Returns true if it did mark the cached result as out of date.
  bool expire(std::uint64_t key, Instant now);

 private:
  struct LastSearch {
    std::vector<lb_open_file> files;
    std::optional<Instant> searched;
    Instant asked;
  };

  [[nodiscard]] bool is_still_open(const lb_open_file& file) const;
  void search(Instant now);

  const Probes& probes_;
  // Searches may use 1% of a core. Following a chain of full pipes from reader to reader takes
  // several searches in a row, so up to ten seconds' worth of that allowance can be saved up.
  Pace searches_{Nanos{}, 100, std::chrono::seconds(10)};
  std::map<std::uint64_t, LastSearch> entries_;
};

}  // namespace lockblame::bpf
