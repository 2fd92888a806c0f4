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

// Collects the waiting for the HTML page. A row of the page is one combination of host, waiter,
// lock and holder, and its waiting is summed for each step of the timeline. Only the largest rows
// are kept. Which those are is known only at the end, so until then the waits are in a temporary
// database.
class PageRows {
 public:
  static constexpr std::size_t kMostWhole = 3000;
  static constexpr std::size_t kMostMergedWaiters = 500;
  static constexpr std::size_t kMostCells = 100'000;
  // Limits on the "details" of waits, which are their stacks and the names of their files or the
  // like.
  static constexpr std::size_t kMostDetailCells = 30'000;
  static constexpr std::size_t kMostDetailBytes = 16UL * 1024 * 1024;

  void add(const event::Event& event, const event::Row& row);

  // Writes the page's rows, and a "cell" with the waiting of each row in each step of the timeline.
  // If there would be too many cells, it makes `data.step` longer.
  void write_cells(PageData& data, const Summary& summary);
  // Writes the stacks and file names. Call it after write_cells(), which may change `data.step`.
  void write_details(PageData& data);

 private:
  enum NamePart { kHost, kWaiter, kLabel, kHolder, kHolderWords, kRelation, kCause, kParts };
  using RowNames = std::array<Texts::TextId, kParts>;

  struct RowSeries {
    RowNames identity;
    Texts::TextId topic = 0;
    event::Nanos total{};
    std::int64_t place = 0;  // the index of its row on the page
  };

  // Returns the number of a stack or file name in `details_`. Returns 0 if it is not known, or if
  // `details_` is full.
  Texts::TextId detail_id(const Cell& detail);
  // `column` is a column of the table `waits`: "waiter" or "holder" for a stack, or "instance" for
  // a file's name. This sums the waiting for each row of the page, step of the timeline and value
  // of that column, and writes the largest sums. `number_on_page` turns a value's id into the
  // number that the page uses for it.
  void write_heaviest(const std::string& column, PageData& data,
                      const std::function<std::int64_t(Texts::TextId)>& number_on_page);
  [[nodiscard]] const std::string& name(const RowNames& identity, NamePart part) const;
  [[nodiscard]] std::vector<RowSeries*> ranked();
  [[nodiscard]] nlohmann::json names_of(const RowNames& identity, PageData& data) const;
  void merge(std::span<RowSeries*> lightest, PageData& data, const Summary& summary);

  scratch::Database database_{
      "CREATE TABLE waits (series, time, total, count, longest, waiter, holder, instance)"};
  scratch::Statement add_wait_ = database_.prepare("INSERT INTO waits VALUES (?,?,?,?,?,?,?,?)");
  Texts names_;
  std::set<Texts::TextId> placeholders_;  // the ids in `names_` of texts such as "(unknown)"
  Texts details_;
  bool has_lost_details_ = false;
  boost::unordered_flat_map<RowNames, std::int64_t> numbers_;
  std::vector<RowSeries> series_;
};

}  // namespace lockblame::view
