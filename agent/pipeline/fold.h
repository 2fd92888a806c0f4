#pragma once

#include <functional>
#include <vector>

#include "output/event/event.h"

namespace lockblame::agent {

// A row is the sum of similar waits in one reporting window. To keep the output small, this class
// "folds" the small rows, which means merging them into a few with less detail. A Row takes nearly
// 5 KB and a window can have thousands. So it keeps only a small Digest of each, and asks the
// caller again for the few full rows that are sent.
class Fold {
 public:
  using RowNumbered = std::function<event::Row(std::size_t number)>;

  explicit Fold(event::Nanos min_wait) : min_wait_(min_wait) {}

  // `number` identifies the row to the caller. for_each_row() passes it to `row_numbered`.
  void add(std::size_t number, const event::Row& row);

  // Passes the rows to send to `take`. Rows with at least `min_wait` of waiting are kept whole, up
  // to `max_rows` of them (0 is no limit). Every workload's largest row is chosen before any
  // workload's second. The other rows are merged into one for each waiter and relation to the
  // holder, under the same limits. Whatever is still left becomes a single row. Total counts and
  // times do not change.
  void for_each_row(std::size_t max_rows, const RowNumbered& row_numbered,
                    const std::function<void(event::Row&&)>& take) const;

  // Whether `max_rows` causes any row to be merged that has enough waiting to be kept as it is.
  [[nodiscard]] bool is_crowded(std::size_t max_rows) const;

 private:
  struct Digest {
    std::size_t number;
    bool has_waiter;
    bool is_named;  // true if the row says which lock or cause it is for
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
