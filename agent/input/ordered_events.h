#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <map>
#include <memory>

#include "agent/input/clock_steps.h"
#include "agent/input/numbering.h"
#include "output/event/packed.h"
#include "output/scratch/database.h"

namespace lockblame::agent {

// The receiver may keep the pointer, but only for the parties and for what is waited for. All else
// in that event is overwritten by the next one like it. It has no `message`.
using OrderedReceiver = std::function<void(const std::shared_ptr<const event::Event>&)>;

// Takes saved events in any order, however often each is offered. It hands on each once: one run
// after another, and each run's in the order of its steady clock. Meanwhile they lie in a scratch
// database, where the details that many events share are kept once.
class OrderedEvents {
 public:
  OrderedEvents();

  void offer(const event::Event& event);

  // Call it once. Returns how many were repeats.
  std::uint64_t hand_on(const OrderedReceiver& receiver);

 private:
  struct Run {
    std::string run_id;
    std::string host_name;
    std::string kernel;
    bool has_uptime = false;
    std::optional<std::uint64_t> last_seq;
    bool came_in_order = true;  // so that these two could be told of each event as it came
    Numbering numbering;
    ClockSteps clock;
    bool is_stepped = false;
  };

  std::int64_t keep_details(std::uint64_t hash);
  void review_numbers();
  void undo_clock_steps();
  std::shared_ptr<event::Event> with_details(std::int64_t id, std::string_view figures);

  scratch::Database database_;
  scratch::Statement add_event_;
  scratch::Statement add_details_;
  scratch::Statement find_details_;
  std::map<std::int64_t, Run> runs_;
  event::Packed packed_;
  std::int64_t details_kept_ = 0;
  // Both of these are caches, which are emptied when they are full.
  boost::unordered_flat_map<std::uint64_t, std::int64_t> details_by_hash_;
  boost::unordered_flat_map<std::int64_t, std::shared_ptr<event::Event>> unpacked_;
};

}  // namespace lockblame::agent
