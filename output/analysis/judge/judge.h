#pragma once

#include <functional>
#include <map>

#include "output/analysis/judge/other_side.h"
#include "output/analysis/judge/timeline.h"
#include "output/analysis/judge/wording.h"

namespace lockblame::analysis {

// Finds the incidents in the events of one run of an agent. The agent runs it live, and `report`
// and `top` run it on saved events. It reads no clock: it decides only at times that follow from
// the events, so the same events give the same incidents however often advance() is called.
class Judge {
 public:
  struct IncidentListener {
    // Called when an incident opens, when its finding changes, once a minute while it lasts, and
    // when it ends.
    std::function<void(event::Incident&&)> on_incident;
    // Optional. Called for waiting that would have been an incident, but was only a side effect of
    // an incident whose waiter is `victim`. See other_side.h.
    std::function<void(event::Incident&&, const event::Party& victim)> on_other_side;
    // If false, `on_incident` is called only when an incident or the input ends. A reader of saved
    // events needs no more, and putting an incident into words is costly.
    bool wants_updates = true;
  };

  explicit Judge(IncidentListener listener) : listener_(std::move(listener)) {}

  // Add events in the order of their steady times, though a window's events may be a second late.
  // The judge may keep the pointer, but reads a row's figures only during this call.
  void add(const std::shared_ptr<const event::Event>& event);

  // Tells the judge that all events before the steady time `now` have been added, so that it can
  // make the decisions that are due.
  void advance(Nanos now);

  // No more events will come. An incident whose long wait has not ended stays ongoing.
  void finish();

  // The incidents that are open, as of the last advance().
  [[nodiscard]] std::vector<event::Incident> ongoing() const;

 private:
  // What the listener has been told about a stretch so far.
  struct Reported {
    std::string id;  // empty until the stretch has been reported as an incident
    Nanos last_sent{};
    std::uint64_t gist = 0;
    Connections connections;
    // The last time that this stretch was found to be a side effect of another.
    Nanos explained_at = Nanos::min();
    std::shared_ptr<const event::Waiting> victim;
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

  WindowEvidence& window_ending(Moment end);
  void note_end(const Subject& subject, FollowedSubject& followed, std::optional<Stretch> stretch);
  void judge_windows(Nanos ending_by);
  void decide(Nanos now, bool is_last);
  static void connect(std::vector<Candidate>& candidates, Nanos now);
  void tell(const Candidate& each, Nanos now, bool is_last);
  void schedule(Nanos time);
  [[nodiscard]] std::string new_id(const Harm& harm) const;
  [[nodiscard]] event::Incident describe(const Harm& harm, const Reported& reported) const;

  IncidentListener listener_;
  event::RunKey run_ = 0;
  Moment latest_;  // the time of the latest event
  Nanos now_ = Nanos::min();
  Nanos next_decision_ = Nanos::max();
  Nanos judged_until_ = Nanos::min();
  Nanos window_length_ = std::chrono::seconds(10);  // a default, until a window is judged
  std::map<Nanos, PendingWindow> windows_;          // keyed by each window's end
  std::map<Subject, FollowedSubject> followed_;
  // The stretches that have ended since the last decision.
  std::vector<std::tuple<Subject, Stretch, Reported>> ended_;
};

}  // namespace lockblame::analysis
