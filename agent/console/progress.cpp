#include "agent/console/progress.h"

#include <unistd.h>

#include <cstdio>

#include "agent/console/console.h"
#include "output/event/text.h"

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kEraseLine = "\r\x1b[K";
constexpr std::size_t kWidth = 72;  // kept short, since a line that wraps cannot be erased

}  // namespace

Progress::Progress()
    : in_place_(isatty(STDERR_FILENO) == 1), due_(Clock::now() + (in_place_ ? 500ms : 2s)) {}

Progress::~Progress() {
  if (in_place_ && shown_) std::fputs(kEraseLine, stderr);
}

void Progress::show(std::string_view text) {
  due_ = Clock::now() + (in_place_ ? 200ms : 10s);
  shown_ = true;
  if (!in_place_) return remark(text);
  std::fputs((kEraseLine + view::elide(event::as_text(text), kWidth)).c_str(), stderr);
}

}  // namespace lockblame::agent
