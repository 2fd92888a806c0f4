#pragma once

#include <deque>
#include <map>

#include "agent/options/run_options.h"
#include "bpf/tracer/sample.h"
#include "output/event/event.h"

namespace lockblame::agent {

// The sum of similar waits in one reporting window. `example` describes them. Its waiter and its
// holder are each the most informative of any of the waits, such as one that has a stack.
struct WindowRow {
  bpf::Sample example;
  event::Wait wait;
  event::Hold hold;
};

// Sums the tracer's samples from one reporting window into rows. Samples share a row if they have
// the same waiter and context (task or interrupt), the same lock (name, kind and mode) or cause,
// and the same holder or reason for having none.
class Window {
 public:
  // Once a window has this many rows, a sample that needs a new row keeps only its waiter and its
  // totals. At twice this many, it loses its waiter too.
  static constexpr std::size_t kMostRows = 8192;

  explicit Window(Split split) : split_(split) {}

  void add(bpf::Sample sample);
  std::deque<WindowRow> take();

  // How many waits, in all windows so far, lost their lock and holder because kMostRows was
  // reached.
  [[nodiscard]] std::uint64_t overflowed() const { return overflowed_; }

 private:
  struct RowKey {
    std::uint64_t waiter = 0;
    std::uint64_t holder = 0;  // the cgroup of the holder, or else of the suspect
    bool kernel_waiter = false;
    bool kernel_holder = false;
    std::uint32_t thread = 0;
    std::uint64_t address = 0;
    event::Context context{};
    event::Reason reason{};
    std::string_view kind;
    std::string_view mode;
    std::string lock;
    std::string slab;
    std::string caller;
    bool is_for_a_lock = true;
    bpf::Cause cause;

    auto operator<=>(const RowKey&) const = default;
  };

  [[nodiscard]] RowKey key_of(const bpf::Sample& sample) const;

  Split split_;
  std::map<RowKey, WindowRow> rows_;
  std::uint64_t overflowed_ = 0;
};

}  // namespace lockblame::agent
