#include "output/view/top/controls.h"

#include <algorithm>
#include <boost/nowide/utf/utf.hpp>

#include "output/analysis/sums/summary.h"
#include "output/event/text.h"

namespace lockblame::view {
namespace {

using Mode = Controls::Mode;
using Utf8 = boost::nowide::utf::utf_traits<char>;

constexpr std::size_t kFar = 1'000'000'000;

bool is_one_of(char32_t key, std::initializer_list<char32_t> keys) {
  return std::ranges::count(keys, key) > 0;
}

void move(std::size_t& place, char32_t key, std::size_t page) {
  if (is_one_of(key, {kUp, 'k'})) place -= std::min<std::size_t>(place, 1);
  if (is_one_of(key, {kDown, 'j'})) ++place;
  if (key == kPageUp) place -= std::min(place, page);
  if (key == kPageDown) place += page;
  if (is_one_of(key, {kHome, 'g'})) place = 0;
  if (is_one_of(key, {kEnd, 'G'})) place = kFar;
}

void erase_character(std::string& text) {
  while (!text.empty() && Utf8::is_trail(text.back())) text.pop_back();
  if (!text.empty()) text.pop_back();
}

void type(Controls& controls, char32_t key) {
  controls.cursor = 0;
  if (key == kEscape) controls.filter.clear();
  if (key == kEscape || key == kEnter) controls.mode = Mode::kList;
  if (key == kBackspace) erase_character(controls.filter);
  if (key < ' ' || key == kBackspace || key >= kUp) return;
  Utf8::encode(key, std::back_inserter(controls.filter));
  controls.filter = event::as_text(controls.filter);
}

void choose_tab(Controls& controls, char32_t key) {
  const std::size_t count = tabs().size();
  const std::size_t before = controls.tab;
  if (key >= '1' && key < '1' + count) controls.tab = key - '1';
  if (is_one_of(key, {kTab, kRight})) controls.tab = (controls.tab + 1) % count;
  if (key == kLeft) controls.tab = (controls.tab + count - 1) % count;
  if (controls.tab != before) controls.cursor = 0;
}

void browse(Controls& controls, char32_t key, std::size_t page) {
  choose_tab(controls, key);
  move(controls.cursor, key, page);
  controls.scroll = 0;
  if (key == 's') {
    const int next = static_cast<int>(controls.sort) + 1;
    controls.sort = controls.sort == Sort::kMin ? Sort::kTotal : static_cast<Sort>(next);
    controls.cursor = 0;
  }
  if (is_one_of(key, {'p', ' '})) controls.paused = !controls.paused;
  if (key == kEscape) controls.filter.clear();
  if (key == '/') controls.mode = Mode::kTyping;
  if (key == kEnter) controls.mode = Mode::kDetail;
  if (is_one_of(key, {'?', 'h'})) controls.mode = Mode::kHelp;
}

}  // namespace

const std::array<Tab, 5>& tabs() {
  static const std::array<Tab, 5> kTabs{
      {{"Blame", analysis::default_keys()},
       {"Waiters", {Key::kWaiter}},
       {"Locks", {Key::kLock}},
       {"Holders", {Key::kHolder}},
       {"Callers", {Key::kCaller, Key::kLock, Key::kHolderCaller}}}};
  return kTabs;
}

void Controls::press(char32_t key, std::size_t page) {
  if (mode == Mode::kTyping) return type(*this, key);
  quit = key == 'q';
  if (mode == Mode::kList) return browse(*this, key, page);
  move(scroll, key, page);
  if (is_one_of(key, {kEscape, kEnter, kLeft, kBackspace, '?', 'h'})) mode = Mode::kList;
}

}  // namespace lockblame::view
