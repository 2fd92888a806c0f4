#include "output/view/top/curses_screen.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <cstdlib>
#include <map>
#include <stdexcept>

#include "output/view/top/controls.h"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>

namespace lockblame::view {
namespace {

struct Appearance {
  short colour;  // also the number of its ncurses colour pair; 0 is the default colour
  attr_t attributes;
};

// In the order of Style.
constexpr std::array<Appearance, 9> kAppearances{{{0, A_NORMAL},
                                                  {0, A_BOLD},
                                                  {0, A_DIM},
                                                  {COLOR_CYAN, A_NORMAL},
                                                  {COLOR_YELLOW, A_NORMAL},
                                                  {COLOR_RED, A_BOLD},
                                                  {COLOR_RED, A_BOLD},
                                                  {COLOR_YELLOW, A_NORMAL},
                                                  {COLOR_GREEN, A_NORMAL}}};

SCREEN* open_terminal() {
  // Names are UTF-8 even where sudo or a container has dropped the locale.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  SCREEN* terminal = newterm(nullptr, stdout, stdin);
  if (terminal != nullptr && tigetstr("cup") != nullptr) return terminal;
  if (terminal != nullptr) endwin();
  const char* name = std::getenv("TERM");
  throw std::invalid_argument("cannot draw on a terminal of type '" +
                              std::string(name ? name : "") + "': try TERM=xterm");
}

std::optional<char32_t> pending_key() {
  static const std::map<wint_t, char32_t> kKeystrokes{
      {KEY_UP, kUp},        {KEY_DOWN, kDown},          {KEY_LEFT, kLeft}, {KEY_RIGHT, kRight},
      {KEY_PPAGE, kPageUp}, {KEY_NPAGE, kPageDown},     {KEY_HOME, kHome}, {KEY_END, kEnd},
      {KEY_ENTER, kEnter},  {KEY_BACKSPACE, kBackspace}};
  wint_t key = 0;
  const int result = get_wch(&key);
  if (result == ERR) return std::nullopt;
  if (result != KEY_CODE_YES) return key == '\b' ? char32_t{kBackspace} : key;
  const auto known = kKeystrokes.find(key);
  return known == kKeystrokes.end() ? CursesScreen::kResized : known->second;
}

}  // namespace

CursesScreen::CursesScreen(bool colour)
    : screen_(open_terminal()), colour_(colour && has_colors()) {
  cbreak();
  noecho();
  curs_set(0);
  keypad(stdscr, true);
  nodelay(stdscr, true);
  set_escdelay(50);
  if (!colour_) return;
  start_color();
  use_default_colors();
  for (const Appearance& appearance : kAppearances) {
    if (appearance.colour != 0) init_pair(appearance.colour, appearance.colour, -1);
  }
}

CursesScreen::~CursesScreen() {
  endwin();
  delscreen(screen_);
}

Size CursesScreen::size() const {
  return {static_cast<std::size_t>(COLS), static_cast<std::size_t>(LINES)};
}

void CursesScreen::show(const Lines& lines) {
  erase();
  for (int y = 0; const Line& line : lines) {
    move(y++, 0);
    if (line.inverse) hline(' ' | A_REVERSE, COLS);
    for (const Span& span : line.spans) {
      const Appearance& appearance = kAppearances.at(static_cast<std::size_t>(span.style));
      if (line.inverse) attr_set(A_REVERSE | (appearance.attributes & A_BOLD), 0, nullptr);
      if (!line.inverse)
        attr_set(appearance.attributes, colour_ ? appearance.colour : short{0}, nullptr);
      addstr(span.text.c_str());
    }
    attr_set(A_NORMAL, 0, nullptr);
  }
  refresh();
}

std::optional<char32_t> CursesScreen::read_key(std::chrono::milliseconds patience) {
  if (const auto key = pending_key()) return key;
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  poll(&input, 1, static_cast<int>(patience.count()));
  if ((input.revents & (POLLHUP | POLLERR | POLLNVAL)) != 0) {
    throw std::runtime_error("the terminal has gone");
  }
  return pending_key();
}

}  // namespace lockblame::view
