#pragma once

#include <functional>
#include <map>

#include "output/analysis/judge/other_side.h"
#include "output/analysis/judge/timeline.h"
#include "output/analysis/judge/wording.h"

namespace lockblame::analysis {

// Finds the incidents in the events of one agent process. The agent runs this class live, and
// `report` and `top` run it on saved events. It reads no clock: it decides only at times that
// follow from the events, so the same events give the same incidents however often advance() is
// called.
class Judge {
 public:
  struct IncidentListener {
    // Called when an incident opens, when its blame or advice changes, once a minute while it
    // lasts, and when it ends.
    std::function<void(event::Incident&&)> on_incident;
    // Optional. Called for waiting that is bad enough for an incident, but is only a side effect of
    // another incident, whose waiter is `victim`. An example is a culprit that also waits for the
    // lock that it hogs. See other_side.h.
    std::function<void(event::Incident&&, const event::Party& victim)> on_other_side;
    // If false, `on_incident` is called only when an incident or the input ends. A reader of saved
    // events needs no more, and putting an incident into words is costly.
    bool wants_updates = true;
  };

  explicit Judge(IncidentListener listener) : listener_(std::move(listener)) {}

  // Add events in the order of Event::steady_time(). The events that sum up a window may come up to
  // a second late. The judge may keep the pointer, but it reads a Row's times and counts only
  // during this call, so the caller may overwrite those afterwards.
  void add(const std::shared_ptr<const event::Event>& event);
  // The same for an event that nobody else needs. Of a Row's event only the Row is kept, which
  // takes far less memory.
  void add(event::Event&& event);

  // Tells the judge that all events before the steady time `now` have been added, so that it can
  // make the decisions that are due.
  void advance(Nanos now);

  // Tells the judge that no more events will come. It reports each open incident as ended, except
  // that one whose stall or hang is still going on is reported as ongoing.
  void finish();

  // The incidents that are open, as of the last advance().
  [[nodiscard]] std::vector<event::Incident> ongoing() const;

 private:
  // What the listener has been told so far about one Stretch, which is an unbroken period in which
  // a workload was held up by one lock or cause.
  struct Reported {
    std::string id;  // the incident's id; empty until the incident is first reported
    Nanos last_sent{};
    std::uint64_t gist = 0;
    Connections connections;
    // The last time at which this waiting was found to be only a side effect of another workload's
    // or lock's incident, and so to need no incident of its own.
    Nanos explained_at = Nanos::min();
    std::shared_ptr<const event::Waiting> victim;
    // The waiter's waits for the same busy disk under other causes, which this incident counts too:
    // the sum of those that have ended, and the keys in `followed_` of those that go on.
    std::unique_ptr<Stretch> ended_parts;
    std::vector<Subject> ongoing_parts;
  };

  struct FollowedSubject {
    Timeline timeline;
    Reported reported;
  };

  struct Candidate : Harm {
    Reported* reported;
    const Candidate* other_side_of = nullptr;
  };

  struct PendingWindow {
    Moment end;
    WindowEvidence evidence;
  };

  Moment advance_to(const event::Event& event);
  WindowEvidence& window_ending(Moment end);
  void note_end(const Subject& subject, FollowedSubject& followed, std::optional<Stretch> stretch);
  void judge_windows(Nanos ending_by);
  void decide(Nanos now, bool is_last);
  static void connect(std::vector<Candidate>& candidates, Nanos now);
  static void gather_parts(std::vector<Candidate>& candidates);
  [[nodiscard]] Stretch with_parts(Stretch stretch, const Reported& reported, Nanos now) const;
  void tell(const Candidate& each, Nanos now, bool is_last);
  void schedule(Nanos time);
  [[nodiscard]] std::string new_id(const Harm& harm) const;
  [[nodiscard]] event::Incident describe(const Harm& harm, const Reported& reported,
                                         Nanos now) const;

  IncidentListener listener_;
  event::RunKey run_ = 0;
  Moment latest_;  // the time of the latest event
  Nanos now_ = Nanos::min();
  Nanos next_decision_ = Nanos::max();
  Nanos judged_until_ = Nanos::min();
  Nanos window_length_ = std::chrono::seconds(10);  // a default, until an event gives the length
  std::map<Nanos, PendingWindow> windows_;          // keyed by each window's end
  std::map<Subject, FollowedSubject> followed_;
  // The periods of waiting that have ended since decide() last ran, and that it has yet to report.
  std::vector<std::tuple<Subject, Stretch, Reported>> ended_;
};

}  // namespace lockblame::analysis
