#include "agent/trace/session.h"

#include <algorithm>

#include "agent/pipeline/fold.h"
#include "agent/pipeline/stalls.h"
#include "agent/pipeline/workload.h"
#include "agent/programs/user_sides.h"
#include "agent/trace/envelope.h"
#include "agent/trace/footing.h"
#include "agent/trace/pressures.h"
#include "agent/trace/probe_settings.h"
#include "agent/trace/status.h"

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// Short enough to name a container before its runtime removes the files, and to keep tables small.
constexpr auto kTick = 100ms;
// Waking is most of an idle agent's cost. A tick is idle if all its waits add up to little.
constexpr auto kIdleTick = 200ms;
constexpr auto kLittleWaiting = 1ms;
constexpr auto kStatusGap = 1min;
constexpr auto kPatienceForNames = 500ms;

}  // namespace

// A window that is over, and may wait a little for the names of a container born in it.
struct ClosedWindow {
  std::deque<Row> rows;
  event::Nanos length;
  event::Time end;
  Clock::time_point send_by;
};

class Session::Parts {
 public:
  Parts(const TraceOptions& options, Listener listener)
      : options_(options), listener_(std::move(listener)) {
    directory_.rescan();  // for what changed before the probes were attached
    directory_.wait_until_settled(kPatienceForNames);
    if (options.is_unattended) memory_blind_spot_ = stay_resident();
    send_status("started");
  }

  Clock::time_point poll() {
    const auto now = Clock::now();
    const bool window_over = now >= window_due_;
    const bool eventful = collect(window_over);
    if (window_over) {
      close_window();
      window_due_ += ((now - window_due_) / options_.interval + 1) * options_.interval;
    }
    if (closed_ && (now >= closed_->send_by || !awaits_names())) {
      send_window();
      if (losses() != reported_losses_) send_status("running");
    }
    if (pressure_due_ && !closed_ && (pressures_.is_complete() || now >= pressure_due_->send_by))
      send_pressure();
    if (now >= status_due_ || absent_paths() != reported_absent_) send_status("running");
    return std::min(now + (eventful || closed_ || pressure_due_ ? kTick : kIdleTick), window_due_);
  }

  void finish() {
    collect(true);
    send_stalls(true);
    close_window();
    directory_.wait_until_settled(kPatienceForNames);
    send_window();
    std::ignore = pressures_.is_complete(kPatienceForNames);
    send_pressure();
    send_status("stopped");
  }

  [[nodiscard]] event::Losses losses() const {
    const bpf::Losses lost = tracer_.losses();
    return {lost.waits,
            lost.rows + window_.overflowed(),
            lost.stacks,
            lost.long_waits + stalls_.lost() + hangs_.lost(),
            listener_.lost_events ? listener_.lost_events() : 0,
            lost.histories};
  }

  [[nodiscard]] event::ProbeCost probe_cost() const {
    const bpf::ProbeCost cost = tracer_.cost();
    return {cost.time, cost.runs};
  }

  [[nodiscard]] std::size_t ongoing_stalls() const { return stalls_.ongoing(); }
  [[nodiscard]] bool has_cgroup(std::uint64_t id) const { return directory_.contains(id); }

 private:
  // Whether any came or went.
  bool follow_cgroups() {
    const bpf::CgroupChanges news = tracer_.drain_cgroup_changes();
    for (const bpf::CgroupChange& change : news.changes) {
      change.created ? directory_.created(change.id, change.path) : directory_.removed(change.id);
    }
    if (news.incomplete) directory_.rescan();
    return !news.changes.empty();
  }

  // Waits in progress are settled first, so that one that ends meanwhile is in the drain.
  // Gives whether anything is going on.
  bool collect(bool window_over) {
    const auto pending = tracer_.pending(window_over);
    const auto listed = Clock::now();
    if (window_over) tracer_.settle(pending);
    bpf::Samples samples = tracer_.drain_waits();
    // A lock's name is known too late to choose the waits in progress by it.
    if (options_.filters.locks.empty()) pressures_.add(samples, listed, pending);
    event::Nanos waited{};
    for (; !samples.empty(); samples.pop_front()) {
      waited += samples.front().totals.total;
      window_.add(std::move(samples.front()));
    }
    const auto long_waits = tracer_.drain_long_waits();
    const bool cgroups_changed = follow_cgroups();
    for (Stalls* type : {&stalls_, &hangs_}) {
      for (event::Stall& stall : type->update(Clock::now(), pending, long_waits))
        user_sides_.add(std::move(stall));
    }
    send_stalls(false);
    return cgroups_changed || !pending.empty() || waited > kLittleWaiting;
  }

  void send_stalls(bool all) {
    for (event::Stall& stall : user_sides_.take(all))
      listener_.on_event(envelope_.wrap(std::move(stall), time_now(), true));
  }

  void send_pressure() {
    const event::Time end = std::exchange(pressure_due_, std::nullopt)->end;
    for (std::size_t sent = 0; event::Pressure & pressure : pressures_.take()) {
      if (listener_.on_pressure) listener_.on_pressure(pressure);
      if (is_worth_an_event(pressure) && (options_.max_rows == 0 || sent++ < options_.max_rows))
        listener_.on_event(envelope_.wrap(std::move(pressure), end, false));
    }
  }

  void close_window() {
    if (closed_) send_window();
    if (pressure_due_) send_pressure();
    const auto now = Clock::now();
    closed_ = {window_.take(), now - window_start_, time_now(), now + kPatienceForNames};
    pressures_.close_window(closed_->length);
    pressure_due_ = {.end = closed_->end, .send_by = closed_->send_by};
    window_start_ = now;
    stalls_.start_window();
    hangs_.start_window();
  }

  [[nodiscard]] bool awaits_names() const {
    return std::ranges::any_of(
        closed_->rows, [&](const Row& row) { return presenter_.awaits_names(row.example); });
  }

  void send_window() {
    for (const bool blocking : {false, true}) send_rows(blocking);
    closed_.reset();
  }

  // Each type is folded apart, so that neither crowds out the other.
  void send_rows(bool blocking) {
    const auto present = [this](std::size_t number) {
      return presenter_.contention(closed_->rows[number], closed_->length);
    };
    Fold fold(options_.min_wait, options_.max_rows);
    for (std::size_t number = 0; number < closed_->rows.size(); ++number) {
      const bpf::Sample& example = closed_->rows[number].example;
      if (example.blocking != blocking || !presenter_.is_chosen(example)) continue;
      const event::Contention row = present(number);
      if (listener_.on_row) listener_.on_row(row);
      fold.add(number, row);
    }
    for (event::Contention& row : fold.rows(present)) {
      listener_.on_event(envelope_.wrap(std::move(row), closed_->end, false));
    }
  }

  // The filters by path at which there is no cgroup now, as options.
  [[nodiscard]] std::vector<std::string> absent_paths() const {
    const std::vector<std::uint64_t> ids = tracer_.followed_cgroups();
    std::vector<std::string> absent;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const bpf::CgroupPath& path = settings_.paths[i];
      if (ids[i] != 0 && directory_.contains(ids[i])) continue;
      absent.push_back((path.is_excluded ? "--exclude-cgroup /" : "--cgroup /") +
                       path.below_mount.native());
    }
    return absent;
  }

  void send_status(const char* phase) {
    const event::Losses lost = losses();
    cgroup::Directory::Census census = directory_.census(presenter_.selector());
    reported_absent_ = absent_paths();
    std::ranges::copy(reported_absent_, std::back_inserter(census.unmatched));
    auto status = make_status(phase, tracer_.abilities(), census, lost);
    status.probes = probe_cost();
    if (!memory_blind_spot_.empty()) status.blind_spots.push_back(memory_blind_spot_);
    listener_.on_event(envelope_.wrap(std::move(status), time_now(), lost != reported_losses_));
    reported_losses_ = lost;
    status_due_ = Clock::now() + kStatusGap;
  }

  TraceOptions options_;
  Listener listener_;
  std::size_t spare_descriptors_ = spare_descriptors();
  Envelope envelope_{options_.host_name};
  cgroup::Directory directory_{to_directory_options(options_)};
  Presenter presenter_{options_, [this](cgroup::Id id) { return directory_.find(id); }};
  bpf::Settings settings_ = to_probe_settings(options_, directory_);
  Errands surveys_{"lockblame-types"};
  bpf::Tracer tracer_{settings_, [this](auto job) { surveys_.run(std::move(job)); }};
  Window window_{options_.split};
  Stalls stalls_{Stalls::Type::kStall, options_.stall, presenter_, tracer_};
  Stalls hangs_{Stalls::Type::kHang, options_.hang, presenter_, tracer_};
  UserSides user_sides_{options_, tracer_};
  Pressures pressures_{settings_.mount, spare_descriptors_, directory_, presenter_, tracer_};
  Clock::time_point window_start_ = Clock::now();
  Clock::time_point window_due_ = window_start_ + options_.interval;
  Clock::time_point status_due_;
  std::optional<ClosedWindow> closed_;
  std::optional<ClosedWindow> pressure_due_;  // it has no rows, and awaits the kernel's figures
  event::Losses reported_losses_;
  std::vector<std::string> reported_absent_;
  std::string memory_blind_spot_;
};

Session::Session(const TraceOptions& options, Listener listener)
    : parts_(std::make_unique<Parts>(options, std::move(listener))) {}
Session::~Session() = default;

Clock::time_point Session::poll() {
  return parts_->poll();
}
void Session::finish() {
  parts_->finish();
}
event::Losses Session::losses() const {
  return parts_->losses();
}
event::ProbeCost Session::probe_cost() const {
  return parts_->probe_cost();
}
std::size_t Session::ongoing_stalls() const {
  return parts_->ongoing_stalls();
}
bool Session::has_cgroup(std::uint64_t id) const {
  return parts_->has_cgroup(id);
}

}  // namespace lockblame::agent
