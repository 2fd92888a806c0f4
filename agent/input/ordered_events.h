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

// The receiver may keep the pointer, but after the call it may read only the event's parties
// (waiter, holder and so on) and its lock or cause. The object is reused for the next event that
// has the same ones, which overwrites all other fields. The event's `message` is empty.
using OrderedReceiver = std::function<void(const std::shared_ptr<const event::Event>&)>;

// Takes saved events in any order, with any number of duplicates. It passes each event on once,
// grouped by the agent process that wrote it, and in the order of that agent's steady clock. Until
// then the events are stored in a temporary SQLite database. Names and stacks that many events
// share are stored once.
class OrderedEvents {
 public:
  OrderedEvents();

  void offer(const event::Event& event);

  // Passes all events to `receiver`, and returns how many duplicates were dropped. Call it only
  // once.
  std::uint64_t hand_on(const OrderedReceiver& receiver);

 private:
  struct RunOrder {
    std::string run_id;
    std::string host_name;
    std::string kernel;
    bool has_uptime = false;
    std::optional<std::uint64_t> last_seq;
    // True while this agent's events have arrived in order of `seq`. `numbering` and `clock` need
    // that order, so otherwise review_numbers() rebuilds them from the database.
    bool came_in_order = true;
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
  std::map<std::int64_t, RunOrder> runs_;
  event::Packed packed_;
  std::int64_t details_kept_ = 0;
  // Both of these are caches, which are emptied when they are full.
  boost::unordered_flat_map<std::uint64_t, std::int64_t> details_by_hash_;
  boost::unordered_flat_map<std::int64_t, std::shared_ptr<event::Event>> unpacked_;
};

}  // namespace lockblame::agent
