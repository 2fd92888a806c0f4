#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <set>
#include <vector>

#include "output/scratch/database.h"
#include "output/view/analysis_names.h"
#include "output/view/page/page_data.h"

namespace lockblame::view {

// The page's waiting, by row and step, with its stacks and the names of its files. Which rows are
// heavy enough to keep is known only at the end, so until then the waits lie in a scratch database.
class PageRows {
 public:
  static constexpr std::size_t kMostWhole = 3000;
  static constexpr std::size_t kMostMergedWaiters = 500;
  static constexpr std::size_t kMostCells = 100'000;
  // A detail is a stack, or an instance such as the name of a file.
  static constexpr std::size_t kMostDetailCells = 30'000;
  static constexpr std::size_t kMostDetailBytes = 16UL * 1024 * 1024;

  void add(const event::Event& event, const event::Row& row);

  // Writes the rows, and their waiting in each step. If there would be too many cells, it makes
  // `data.step` longer.
  void write_cells(PageData& data, const Summary& summary);
  // Call it after write_cells, once the step is settled.
  void write_details(PageData& data);

 private:
  enum NamePart { kHost, kWaiter, kLabel, kHolder, kHolderWords, kRelation, kCause, kParts };
  using RowNames = std::array<Texts::Id, kParts>;

  struct RowSeries {
    RowNames identity;
    Texts::Id topic = 0;
    event::Nanos total{};
    std::int64_t place = 0;  // the index of its row on the page
  };

  // Gives 0 for a detail that is not known, or for which there is no room.
  Texts::Id detail_id(const Cell& detail);
  // `column` names a detail in the table `waits`, such as the waiter's stack. This sums the waiting
  // for each row of the page, step of the timeline and value of that detail, and writes the largest
  // sums. `number_on_page` turns a detail's id into the number that the page uses for it.
  void write_heaviest(const std::string& column, PageData& data,
                      const std::function<std::int64_t(Texts::Id)>& number_on_page);
  [[nodiscard]] const std::string& name(const RowNames& identity, NamePart part) const;
  [[nodiscard]] std::vector<RowSeries*> ranked();
  [[nodiscard]] nlohmann::json names_of(const RowNames& identity, PageData& data) const;
  void merge(std::span<RowSeries*> lightest, PageData& data, const Summary& summary);

  scratch::Database database_{
      "CREATE TABLE waits (series, time, total, count, longest, waiter, holder, instance)"};
  scratch::Statement add_wait_ = database_.prepare("INSERT INTO waits VALUES (?,?,?,?,?,?,?,?)");
  Texts names_;
  std::set<Texts::Id> placeholders_;  // among names_
  Texts details_;
  bool has_lost_details_ = false;
  boost::unordered_flat_map<RowNames, std::int64_t> numbers_;
  std::vector<RowSeries> series_;
};

}  // namespace lockblame::view
