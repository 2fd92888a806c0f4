#include "agent/trace/session.h"

#include <algorithm>

#include "agent/pipeline/fold.h"
#include "agent/pipeline/stalls.h"
#include "agent/pipeline/workload.h"
#include "agent/programs/user_sides.h"
#include "agent/trace/envelope.h"
#include "agent/trace/pressures.h"
#include "agent/trace/probe_settings.h"
#include "agent/trace/reserves.h"
#include "agent/trace/status.h"
#include "bpf/tracer/loader.h"
#include "output/analysis/judge/judge.h"

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// The time between two collections of the probes' data. It is short enough to read a brief
// container's name before its runtime removes its files, and to keep the probes' tables small.
// Neither kTick nor kIdleTick is a multiple of 100 ms, the usual period of a CPU quota. Otherwise
// every tick would see the same phase of that period.
constexpr auto kTick = 107ms;
// Waking up is most of an idle agent's cost, so it collects less often while nothing is going on. A
// tick still counts as idle if its waits add up to no more than kLittleWaiting.
constexpr auto kIdleTick = 213ms;
constexpr auto kLittleWaiting = 1ms;
constexpr auto kPatienceForNames = 500ms;

// The output's sums of waits (rows) fall into these groups. --max-rows applies to each group
// separately, so that one group cannot crowd out another.
enum class RowGroup { kLocks, kSleeps, kCpuLimits, kCpus };
constexpr std::array kRowGroups{RowGroup::kLocks, RowGroup::kSleeps, RowGroup::kCpuLimits,
                                RowGroup::kCpus};

RowGroup group_of(const bpf::Sample& sample) {
  if (sample.is_for_a_lock()) return RowGroup::kLocks;
  const event::CauseKind kind = sample.cause ? sample.cause->kind : event::CauseKind::kNone;
  if (!is_about_the_cpu(kind)) return RowGroup::kSleeps;
  return kind == event::CauseKind::kCpu ? RowGroup::kCpus : RowGroup::kCpuLimits;
}

}  // namespace

// A reporting window that has ended. Its events may be held back until `send_by`, while the names
// of new containers are looked up.
struct ClosedWindow {
  std::deque<WindowRow> rows;
  event::Nanos length;
  Envelope::Stamp end;
  Clock::time_point send_by;
};

class Session::Parts {
 public:
  Parts(const TraceOptions& options, SessionListener listener)
      : options_(options), listener_(std::move(listener)) {
    directory_.rescan();  // finds cgroups that changed before the probes were attached
    directory_.wait_until_settled(kPatienceForNames);
    if (options.is_unattended) memory_blind_spot_ = stay_resident(bpf::object_file_of_probes());
    send_status(event::Phase::kStarted);
  }

  Clock::time_point poll() {
    const Clock::time_point sample_due = tracer_.sample_cpus();
    if (const auto now = Clock::now(); now >= tick_due_) tick_due_ = tick(now);
    return std::min(sample_due, tick_due_);
  }

  // Collects the probes' data and sends the events that are due. Returns when to do so next.
  Clock::time_point tick(Clock::time_point now) {
    const bool window_over = now >= window_due_;
    const bool eventful = collect(window_over);
    if (window_over) {
      close_window();
      window_due_ += ((now - window_due_) / options_.interval + 1) * options_.interval;
    }
    if (closed_ && (now >= closed_->send_by || !awaits_names())) {
      send_window();
      if (losses() != reported_losses_) send_status(event::Phase::kRunning);
    }
    if (pressure_due_ && !closed_ && (pressures_.is_complete() || now >= pressure_due_->send_by))
      send_pressure();
    judge_.advance(envelope_.now().uptime);
    if (now >= status_due_ || absent_paths() != reported_absent_ || has_a_newly_failing_sink())
      send_status(event::Phase::kRunning);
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
    judge_.advance(envelope_.now().uptime);
    judge_.finish();
    send_status(event::Phase::kStopped);
  }

  [[nodiscard]] event::Losses losses() const {
    const bpf::TracerLosses lost = tracer_.losses();
    return {lost.waits,
            lost.rows + window_.overflowed(),
            lost.stacks,
            lost.long_waits + stalls_.lost() + hangs_.lost(),
            listener_.lost_events ? listener_.lost_events() : 0,
            lost.histories};
  }

  [[nodiscard]] event::ProbeCost probe_cost() const {
    const bpf::ProbeRuns cost = tracer_.cost();
    return {cost.time, cost.runs};
  }

  [[nodiscard]] std::size_t ongoing_stalls() const { return stalls_.ongoing(); }
  [[nodiscard]] std::map<std::string, event::Nanos> stall_ages() const {
    std::map<std::string, event::Nanos> ages;
    for (const Stalls* type : {&stalls_, &hangs_}) type->list_ages(Clock::now(), ages);
    return ages;
  }

  [[nodiscard]] std::vector<event::Incident> ongoing_incidents() const {
    std::vector<event::Incident> incidents = judge_.ongoing();
    std::erase_if(incidents, [this](const auto& each) { return !is_wanted(each); });
    return incidents;
  }

  [[nodiscard]] bool has_cgroup(std::uint64_t id) const { return directory_.contains(id); }

 private:
  void send(event::Event&& event) {
    listener_.on_event(event);
    judge_.add(std::move(event));
  }

  // Incidents are also found in the kernel's pressure figures. So there can be one for a CPU
  // shortage, say, even if the filters ask only for lock waits. Those incidents are dropped here. A
  // frozen file system is kept, since its waiters wait on a lock.
  [[nodiscard]] bool is_wanted(const event::Incident& incident) const {
    const auto* cause = std::get_if<event::Cause>(&incident.awaited);
    return cause == nullptr || cause->kind == event::CauseKind::kFrozenFs ||
           options_.filters.wants_other_waits();
  }

  void send_incident(event::Incident&& incident) const {
    if (is_wanted(incident))
      listener_.on_event(envelope_.wrap(std::move(incident), envelope_.now(), true));
  }

  [[nodiscard]] Pressures::PressureOptions pressure_options() {
    const Filters& filters = options_.filters;
    return {settings_.mount, spare_descriptors_,
            filters.wants_other_waits() && filters.pids.empty() && filters.tids.empty() &&
                filters.cpus.empty(),
            [this](const cgroup::Identity& each) { return is_traced(each, settings_); }};
  }

  // Passes new and removed cgroups on to `directory_`, which keeps the cgroups' names. Returns
  // whether anything may have changed.
  bool follow_cgroups() {
    const bpf::CgroupChanges news = tracer_.drain_cgroup_changes();
    for (const bpf::CgroupChange& change : news.changes) {
      change.created ? directory_.created(change.id, change.path) : directory_.removed(change.id);
    }
    if (news.incomplete) directory_.rescan();
    return news.incomplete || !news.changes.empty();
  }

  // Collects the probes' data, and returns whether anything is going on. The waits in progress are
  // listed, and their time so far is counted, before the finished waits are read. That way a wait
  // that ends in between is among the finished ones, and is not missed.
  bool collect(bool window_over) {
    const auto pending = tracer_.pending(window_over);
    const auto listed = Clock::now();
    if (window_over) tracer_.settle(pending);
    event::Nanos waited{};
    std::vector<WallTime::SampleTimes> times;
    tracer_.drain_waits([&](bpf::Sample&& sample) {
      waited += sample.totals.total;
      if (sample.waiter && sample.context == event::Context::kTask)
        times.push_back({sample.waiter->cgroup, sample.source, sample.totals});
      window_.add(std::move(sample));
    });
    const auto long_waits = tracer_.drain_long_waits();
    const auto drained = Clock::now();
    const bool cgroups_changed = follow_cgroups();
    presenter_.forget_workloads();
    // Pressure is not measured under --lock. Waits in progress do not have their lock's name yet,
    // so the filter could not be applied to them.
    if (options_.filters.locks.empty())
      pressures_.add({drained, times, long_waits.periods(), listed, pending}, cgroups_changed);
    if (window_over) {
      for (bpf::Sample& sample : tracer_.drain_cpu_waits()) window_.add(std::move(sample));
    }
    for (Stalls* type : {&stalls_, &hangs_}) {
      for (event::LongWait& stall : type->update(Clock::now(), pending, long_waits.longest()))
        user_sides_.add(std::move(stall));
    }
    send_stalls(false);
    return cgroups_changed || !pending.empty() || waited > kLittleWaiting;
  }

  void send_stalls(bool all) {
    for (event::LongWait& stall : user_sides_.take(all))
      send(envelope_.wrap(std::move(stall), envelope_.now(), true));
  }

  void send_pressure() {
    const Envelope::Stamp end = std::exchange(pressure_due_, std::nullopt)->end;
    std::size_t sent = 0;
    pressures_.take([&](Pressures::Measured&& measured) {
      if (listener_.on_pressure) listener_.on_pressure(measured.pressure);
      if (!measured.is_worth_an_event) return;
      event::Event event = envelope_.wrap(std::move(measured.pressure), end, false);
      if (options_.max_rows == 0 || sent++ < options_.max_rows) listener_.on_event(event);
      judge_.add(std::move(event));
    });
  }

  void close_window() {
    if (closed_) send_window();
    if (pressure_due_) send_pressure();
    const auto now = Clock::now();
    closed_ = {window_.take(), now - window_start_, envelope_.now(), now + kPatienceForNames};
    pressures_.close_window(closed_->length);
    pressure_due_ = {.end = closed_->end, .send_by = closed_->send_by};
    window_start_ = now;
    stalls_.start_window();
    hangs_.start_window();
  }

  [[nodiscard]] bool awaits_names() const {
    return std::ranges::any_of(
        closed_->rows, [&](const WindowRow& row) { return presenter_.awaits_names(row.example); });
  }

  void send_window() {
    for (const RowGroup group : kRowGroups) send_rows(group);
    closed_.reset();
  }

  void send_rows(RowGroup group) {
    const auto present = [this](std::size_t number) {
      return presenter_.row(closed_->rows[number], closed_->length);
    };
    Fold fold(options_.min_wait);
    for (std::size_t number = 0; number < closed_->rows.size(); ++number) {
      const bpf::Sample& example = closed_->rows[number].example;
      if (group_of(example) != group || !presenter_.is_chosen(example)) continue;
      const event::Row row = present(number);
      if (listener_.on_row)
        listener_.on_row(row, example.waiter ? presenter_.workload_of(example.waiter->cgroup) : 0);
      fold.add(number, row);
    }
    // If --max-rows forces rows to be merged, the output gets the merged rows, but `judge_` gets
    // them without that limit. Otherwise it could miss an incident whose rows were merged.
    const bool is_crowded = fold.is_crowded(options_.max_rows);
    fold.for_each_row(options_.max_rows, present, [&](event::Row&& row) {
      event::Event event = envelope_.wrap(std::move(row), closed_->end, false);
      is_crowded ? listener_.on_event(event) : send(std::move(event));
    });
    if (!is_crowded) return;
    fold.for_each_row(0, present, [this](event::Row&& row) {
      judge_.add(envelope_.wrap(std::move(row), closed_->end, false));
    });
  }

  // Returns the --cgroup and --exclude-cgroup filters whose path does not exist at the moment, in
  // the form "--cgroup /system.slice/web.service".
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

  [[nodiscard]] std::vector<std::string> failing_sinks() const {
    return listener_.failing_sinks ? listener_.failing_sinks() : std::vector<std::string>();
  }

  // Only a new failure triggers a status at once. A recovery is reported in the next regular
  // status. Otherwise a sink that fails at every other write would cause a status, and so another
  // write, at every tick.
  [[nodiscard]] bool has_a_newly_failing_sink() const {
    return std::ranges::any_of(failing_sinks(), [this](const std::string& name) {
      return std::ranges::count(reported_failing_, name) == 0;
    });
  }

  void send_status(event::Phase phase) {
    const event::Losses lost = losses();
    cgroup::Directory::Census census = directory_.census(presenter_.selector());
    reported_absent_ = absent_paths();
    std::ranges::copy(reported_absent_, std::back_inserter(census.unmatched));
    auto status = make_status(phase, tracer_.abilities(), census, lost);
    status.probes = probe_cost();
    status.blind_spots.insert(status.blind_spots.end(),
                              {memory_blind_spot_, pressures_.blind_spot()});
    std::erase(status.blind_spots, "");
    status.failing_sinks = reported_failing_ = failing_sinks();
    const bool is_a_warning = lost != reported_losses_ || !reported_failing_.empty();
    send(envelope_.wrap(std::move(status), envelope_.now(), is_a_warning));
    reported_losses_ = lost;
    status_due_ = Clock::now() + event::kHeartbeat;
  }

  TraceOptions options_;
  SessionListener listener_;
  std::size_t spare_descriptors_ = spare_descriptors();
  Envelope envelope_{options_.host_name};
  cgroup::Directory directory_{to_directory_options(options_)};
  Presenter presenter_{options_, [this](cgroup::Id id) { return directory_.find(id); }};
  bpf::TracerSettings settings_ = to_probe_settings(options_, directory_);
  WorkerThread surveys_{"lockblame-types"};
  bpf::Tracer tracer_{settings_, [this](auto job) { surveys_.run(std::move(job)); },
                      [this](cgroup::Id id) { return presenter_.workload_of(id); }};
  Window window_{options_.split};
  Stalls stalls_{Stalls::LongWaitType::kStall, options_.stall, presenter_, tracer_};
  Stalls hangs_{Stalls::LongWaitType::kHang, options_.hang, presenter_, tracer_};
  UserSides user_sides_{options_, tracer_};
  Pressures pressures_{pressure_options(), directory_, presenter_, tracer_};
  analysis::Judge judge_{{[this](event::Incident&& each) { send_incident(std::move(each)); }}};
  Clock::time_point window_start_ = Clock::now();
  Clock::time_point window_due_ = window_start_ + options_.interval;
  Clock::time_point tick_due_;
  Clock::time_point status_due_;
  std::optional<ClosedWindow> closed_;
  // The window that has ended but whose pressure events are not sent yet, because the kernel's
  // pressure files are still being read. Only its `end` and `send_by` are used.
  std::optional<ClosedWindow> pressure_due_;
  event::Losses reported_losses_;
  std::vector<std::string> reported_absent_;
  std::vector<std::string> reported_failing_;
  std::string memory_blind_spot_;
};

Session::Session(const TraceOptions& options, SessionListener listener)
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
std::map<std::string, event::Nanos> Session::stall_ages() const {
  return parts_->stall_ages();
}
std::vector<event::Incident> Session::ongoing_incidents() const {
  return parts_->ongoing_incidents();
}
bool Session::has_cgroup(std::uint64_t id) const {
  return parts_->has_cgroup(id);
}

}  // namespace lockblame::agent
