#pragma once

#include <chrono>
#include <optional>

#include "output/view/terminal/line.h"
#include "output/view/top/listing.h"

struct screen;

namespace lockblame::view {

// Takes over the terminal with ncurses, and restores it when destroyed.
class CursesScreen {
 public:
  static constexpr char32_t kResized = 0;

  // Throws std::invalid_argument if TERM names an unknown terminal, or one that cannot move its
  // cursor.
  explicit CursesScreen(bool colour);
  ~CursesScreen();
  CursesScreen(const CursesScreen&) = delete;
  CursesScreen& operator=(const CursesScreen&) = delete;

  [[nodiscard]] Size size() const;
  void show(const Lines& lines);

  // Returns a character, a Keystroke or kResized, or nothing if no key comes within `patience`.
  // Throws std::runtime_error once the terminal is gone.
  std::optional<char32_t> read_key(std::chrono::milliseconds patience);

 private:
  ::screen* screen_;
  bool colour_;
};

}  // namespace lockblame::view
