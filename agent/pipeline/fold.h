#pragma once

#include <functional>
#include <vector>

#include "output/event/event.h"

namespace lockblame::agent {

// Folds the rows of one window and one type. A row takes nearly 5 KB, and a window can have
// thousands, so this keeps only a digest of each and asks again for the few that are sent.
class Fold {
 public:
  Fold(event::Nanos min_wait, std::size_t max_rows) : min_wait_(min_wait), max_rows_(max_rows) {}

  // `number` is the caller's own name for the row.
  void add(std::size_t number, const event::Contention& row);

  // Keeps the rows of at least `min_wait`, each waiter's heaviest first, up to `max_rows` (0 is
  // all). The rest become one row for each waiter and relation, under the same limits, and what is
  // left then becomes one row. Counts and times are conserved.
  [[nodiscard]] std::vector<event::Contention> rows(
      const std::function<event::Contention(std::size_t number)>& row_numbered) const;

 private:
  struct Digest {
    std::size_t number;
    bool has_waiter;
    bool is_named;  // it has a lock or a cause
    bool is_routine;
    std::string cgroup_id;
    std::string role;
    std::string relation;
    event::Wait wait;
  };
  using Places = std::vector<const Digest*>;
  struct Sifted {
    Places kept;  // heaviest first
    Places others;
  };

  [[nodiscard]] bool is_heavy(const Digest& row) const;
  [[nodiscard]] Sifted sift(const std::vector<Digest>& rows, bool must_be_named) const;
  static std::vector<Digest> merge_by_waiter(const Places& rows);

  event::Nanos min_wait_;
  std::size_t max_rows_;
  std::vector<Digest> digests_;
};

}  // namespace lockblame::agent
