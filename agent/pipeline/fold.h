#pragma once

#include <functional>
#include <vector>

#include "output/event/event.h"

namespace lockblame::agent {

// Merges a window's lesser rows into coarser ones, for one group of rows such as the lock waits. A
// row takes nearly 5 KB and a window can have thousands. So this class keeps only a digest of each
// row, and asks the caller again for the few full rows that are sent.
class Fold {
 public:
  using RowNumbered = std::function<event::Row(std::size_t number)>;

  explicit Fold(event::Nanos min_wait) : min_wait_(min_wait) {}

  // `number` identifies the row to the caller. for_each_row() passes it to `row_numbered`.
  void add(std::size_t number, const event::Row& row);

  // Passes the folded rows to `take`. Rows of at least `min_wait` are kept whole, up to `max_rows`
  // of them (0 is no limit), and every workload's heaviest row is chosen before any workload's
  // second. The other rows are merged into one for each waiter and relation, under the same limits.
  // Whatever is still left becomes a single row. Total counts and times do not change.
  void for_each_row(std::size_t max_rows, const RowNumbered& row_numbered,
                    const std::function<void(event::Row&&)>& take) const;

  // Whether `max_rows` causes any row to be folded that would otherwise be kept.
  [[nodiscard]] bool is_crowded(std::size_t max_rows) const;

 private:
  struct Digest {
    std::size_t number;
    bool has_waiter;
    bool is_named;  // it has a lock or a cause
    bool is_routine;
    std::string cgroup_id;
    event::WorkloadKey workload;
    event::Role role;
    event::Relation relation;
    event::Wait wait;
    event::Nanos lost_cpu_time;
  };
  using Digests = std::vector<const Digest*>;
  struct Sifted {
    Digests kept;  // heaviest first
    Digests others;
    bool is_crowded = false;
  };

  [[nodiscard]] bool is_heavy(const Digest& row) const;
  [[nodiscard]] Sifted sift(const std::vector<Digest>& rows, bool must_be_named,
                            std::size_t max_rows) const;
  static std::vector<Digest> merge_by_waiter(const Digests& rows);

  event::Nanos min_wait_;
  std::vector<Digest> digests_;
};

}  // namespace lockblame::agent
