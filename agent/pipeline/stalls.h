#pragma once

#include <map>
#include <random>
#include <span>
#include <vector>

#include "agent/pipeline/presenter.h"

namespace lockblame::agent {

// Turns long waits into stall events, or into hang events. The waiters of one cgroup on one lock or
// cause are one stall.
class Stalls {
 public:
  static constexpr std::size_t kMostOpenedInWindow = 20;

  enum class Type { kStall, kHang };

  Stalls(Type type, event::Nanos threshold, const Presenter& presenter, bpf::Inspector& inspector)
      : of_hangs_(type == Type::kHang),
        threshold_(threshold),
        presenter_(presenter),
        inspector_(inspector) {}

  // `pending` is oldest first, and was listed before `finished` was drained.
  std::vector<event::Stall> update(bpf::Instant now, std::span<const bpf::Pending> pending,
                                   std::span<const bpf::LongWait> finished);
  void start_window() { opened_.clear(); }

  [[nodiscard]] std::size_t ongoing() const;
  // Stalls that came and went with no event, for want of room.
  [[nodiscard]] std::uint64_t lost() const { return lost_; }

 private:
  struct Stall {
    std::uint64_t what = 0;
    std::string id;                      // empty until its first event
    std::optional<bpf::Pending> oldest;  // of the waits over the threshold in this update
    std::optional<bpf::Sample> longest;  // of its finished waits
    std::optional<bpf::Sample> last_seen;
    event::Nanos duration{};
    bpf::Instant next_report;
    event::Nanos gap = std::chrono::seconds(1);
    int deferrals = 0;
    bool unchosen = false;
    bool inherited = false;
  };

  struct Update {
    bpf::Instant now;
    std::span<const bpf::Pending> pending;
    std::map<std::uint64_t, std::uint32_t> waiters_of;
    std::vector<event::Stall> events;
  };

  void take_in(Update& update, std::span<const bpf::LongWait> finished);
  [[nodiscard]] bool has_room_for(const Stall& stall) const;
  bool admit(Stall& stall, const bpf::Sample& sample);
  void report_ongoing(Stall& stall, Update& update);
  bool report_end(Stall& stall, Update& update);
  [[nodiscard]] event::Stall describe(const Stall& stall, const bpf::Sample& sample,
                                      Update& update) const;

  bool of_hangs_;
  event::Nanos threshold_;
  const Presenter& presenter_;
  bpf::Inspector& inspector_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Stall> stalls_;  // by cgroup and what
  std::map<std::string, event::Nanos> opened_;  // in this window: each one's length so far, by id
  std::uint64_t lost_ = 0;
  std::mt19937_64 ids_{std::random_device()()};
};

}  // namespace lockblame::agent
