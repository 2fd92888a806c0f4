#include "agent/input/chosen_findings.h"

namespace lockblame::agent {

ChosenFindings::ChosenFindings(const EventFilter& filter, analysis::Period period,
                               Receivers receivers)
    : filter_(filter), period_(period), receivers_(std::move(receivers)) {
  if (!receivers_.passed_over) receivers_.passed_over = [] {};
}

void ChosenFindings::add(const std::shared_ptr<const event::Event>& event) {
  if (const event::RunKey run = run_of(*event); run != run_) {
    finish();
    run_ = run;
    host_ = event->host_name;
    if (receivers_.incident) {
      incidents_.emplace([this](event::Incident&& incident, const event::Party* victim) {
        choose(std::move(incident), victim);
      });
    }
  }
  if (incidents_) incidents_->add(event);
  if (receivers_.long_wait) joiner_.add(*event);
}

void ChosenFindings::finish() {
  if (incidents_) incidents_->finish();
  incidents_.reset();
  joiner_.end_run();
}

void ChosenFindings::choose(event::Incident&& incident, const event::Party* victim) const {
  if (!overlaps(period_, incident)) return;
  if (filter_.keeps(incident, victim)) return receivers_.incident(host_, std::move(incident));
  receivers_.passed_over();
  if (victim != nullptr && receivers_.other_side && filter_.keeps(incident, nullptr))
    receivers_.other_side(host_, std::move(incident), *victim);
}

void ChosenFindings::choose(const analysis::WholeWait& whole) const {
  if (!period_.overlaps(whole.period)) return;
  filter_.keeps(whole.wait) ? receivers_.long_wait(whole) : receivers_.passed_over();
}

}  // namespace lockblame::agent
