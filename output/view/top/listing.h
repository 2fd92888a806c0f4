#pragma once

#include <optional>
#include <string>
#include <vector>

#include "output/view/analysis_names.h"
#include "output/view/top/controls.h"
#include "output/view/top/panels.h"
#include "output/view/top/recent.h"

namespace lockblame::view {

struct Size {
  std::size_t width = 80;
  std::size_t height = 24;
};

// The list in `lockblame top`: the ongoing stalls, followed by the ranked sums of recent waits. The
// user's tab, filter and sort order are applied.
class Listing {
 public:
  Listing(const Recent& recent, std::vector<event::Incident> incidents, const Controls& controls);
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;

  // The ongoing incidents come first. Within those and within the ended ones, the worst come first.
  [[nodiscard]] const std::vector<event::Incident>& incidents() const { return incidents_; }
  [[nodiscard]] const std::vector<event::LongWait>& stuck_now() const { return stalls_; }
  [[nodiscard]] const Summary& summary() const { return summary_; }
  [[nodiscard]] std::size_t size() const { return stalls_.size() + rows_.size(); }

  // Identifies the entry at `index`, so that find() can locate it again after the order has
  // changed.
  [[nodiscard]] std::vector<Cell> identity(std::size_t index) const;
  [[nodiscard]] std::optional<std::size_t> find(const std::vector<Cell>& identity) const;

  [[nodiscard]] Detail detail(std::size_t index) const;

  // The lines to draw, scrolled so that the entry at `cursor` is visible.
  [[nodiscard]] Lines lines(std::size_t cursor, Size size) const;

 private:
  [[nodiscard]] Lines stall_lines(std::size_t cursor, Size size) const;
  [[nodiscard]] Lines row_lines(std::size_t cursor, Size size) const;

  Sort sort_;
  Summary summary_;
  std::vector<event::Incident> incidents_;
  std::vector<event::LongWait> stalls_;
  std::vector<const Sum*> rows_;
};

}  // namespace lockblame::view
