#pragma once

#include <functional>
#include <vector>

#include "output/event/event.h"

namespace lockblame::agent {

// Folds the rows of one window and one type. A row takes nearly 5 KB, and a window can have
// thousands, so this keeps only a digest of each and asks again for the few that are sent.
class Fold {
 public:
  using RowNumbered = std::function<event::Row(std::size_t number)>;

  explicit Fold(event::Nanos min_wait) : min_wait_(min_wait) {}

  // `number` is the caller's own name for the row.
  void add(std::size_t number, const event::Row& row);

  // Keeps the rows of at least `min_wait`, each workload's heaviest first, up to `max_rows` (0 is
  // all). The rest become one row for each waiter and relation, under the same limits, and what is
  // left then becomes one row. Counts and times are conserved.
  void for_each_row(std::size_t max_rows, const RowNumbered& row_numbered,
                    const std::function<void(event::Row&&)>& take) const;

  // Whether `max_rows` costs any row.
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
  using Places = std::vector<const Digest*>;
  struct Sifted {
    Places kept;  // heaviest first
    Places others;
    bool is_crowded = false;
  };

  [[nodiscard]] bool is_heavy(const Digest& row) const;
  [[nodiscard]] Sifted sift(const std::vector<Digest>& rows, bool must_be_named,
                            std::size_t max_rows) const;
  static std::vector<Digest> merge_by_waiter(const Places& rows);

  event::Nanos min_wait_;
  std::vector<Digest> digests_;
};

}  // namespace lockblame::agent
