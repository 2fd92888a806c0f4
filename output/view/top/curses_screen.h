#pragma once

#include <chrono>
#include <optional>

#include "output/view/terminal/line.h"
#include "output/view/top/listing.h"

struct screen;

namespace lockblame::view {

// The terminal, taken over through ncurses and given back as it was.
class CursesScreen {
 public:
  static constexpr char32_t kResized = 0;

  // Throws std::invalid_argument if TERM names no terminal that can do this.
  explicit CursesScreen(bool colour);
  ~CursesScreen();
  CursesScreen(const CursesScreen&) = delete;
  CursesScreen& operator=(const CursesScreen&) = delete;

  [[nodiscard]] Size size() const;
  void show(const Lines& lines);

  // A character, a Keystroke or kResized. Throws std::runtime_error once the terminal is gone.
  std::optional<char32_t> read_key(std::chrono::milliseconds patience);

 private:
  ::screen* screen_;
  bool colour_;
};

}  // namespace lockblame::view
