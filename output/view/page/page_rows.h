#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "output/scratch/database.h"
#include "output/view/analysis_names.h"
#include "output/view/page/page_data.h"

namespace lockblame::view {

// The page's waiting, by row and step, with its stacks. Which rows are heavy enough to keep is
// known only at the end, so until then the waits lie in a scratch database.
class PageRows {
 public:
  static constexpr std::size_t kMostWhole = 3000;
  static constexpr std::size_t kMostMergedWaiters = 500;
  static constexpr std::size_t kMostCells = 100'000;
  static constexpr std::size_t kMostStackCells = 30'000;
  static constexpr std::size_t kMostStackBytes = 16UL * 1024 * 1024;

  void add(const event::Event& event, const event::Row& row);

  // Lengthens the step if the cells need that.
  void write_cells(PageData& data, const Summary& summary);
  // Call it after write_cells, once the step is settled.
  void write_stacks(PageData& data);

 private:
  enum Part { kHost, kWaiter, kLabel, kHolder, kHolderWords, kRelation, kCause, kParts };
  using Identity = std::array<Texts::Id, kParts>;

  struct Series {
    Identity identity;
    event::Nanos total{};
    event::Nanos heaviest{-1};  // the time of its row in the table `examples`
    std::int64_t place = 0;     // among the page's rows
  };

  Texts::Id stack_of(Key side, const event::Row& row);
  [[nodiscard]] const std::string& name(const Identity& identity, Part part) const;
  [[nodiscard]] std::vector<Series*> ranked();
  [[nodiscard]] nlohmann::json names_of(const Identity& identity, Texts& texts) const;
  [[nodiscard]] nlohmann::json described(const Series& series, Texts& texts);
  void merge(std::span<Series*> lightest, PageData& data, const Summary& summary);

  scratch::Database database_{
      "CREATE TABLE waits (series, time, total, count, longest, waiter_stack, holder_stack);"
      "CREATE TABLE examples (series INTEGER PRIMARY KEY, details, figures)"};
  scratch::Statement set_example_ =
      database_.prepare("INSERT OR REPLACE INTO examples VALUES (?, ?, ?)");
  scratch::Statement find_example_ =
      database_.prepare("SELECT details, figures FROM examples WHERE series = ?");
  event::Packed packed_;
  scratch::Statement add_wait_ = database_.prepare("INSERT INTO waits VALUES (?,?,?,?,?,?,?)");
  Texts names_;
  Texts stacks_;
  bool has_lost_stacks_ = false;
  boost::unordered_flat_map<Identity, std::int64_t> numbers_;
  std::vector<Series> series_;
};

}  // namespace lockblame::view
