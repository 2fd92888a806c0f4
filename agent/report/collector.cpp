#include "agent/report/collector.h"

#include <algorithm>

namespace lockblame::agent {
namespace {

// Returns the keys by which waits are summed into rows, or none if the report has no such rows. For
// the formats folded and pprof, the stacks are added as the last keys.
std::vector<analysis::Key> keys_of(const ReportOptions& options) {
  if (options.format == "html" || options.verdict || options.stalls || options.incidents) return {};
  std::vector<analysis::Key> keys = options.by;
  if (options.format != "folded" && options.format != "pprof") return keys;
  const view::Presentation& how = options.presentation;
  if (how.waiter_stacks || !how.holder_stacks) keys.push_back(analysis::Key::kStack);
  if (how.holder_stacks) keys.push_back(analysis::Key::kHolderStack);
  return keys;
}

analysis::Wording wording_of(const ReportOptions& options) {
  return options.is_for_people() ? analysis::Wording::kPlain : analysis::Wording::kStable;
}

// Whether to make the interactive HTML page. With --stalls or --incidents, the format html gives
// only a plain list.
bool makes_the_page(const ReportOptions& options) {
  return options.format == "html" && !options.stalls && !options.incidents;
}

bool is_deeper(const std::optional<event::Party>& party, std::size_t depth) {
  return party && party->stack.size() > depth;
}

event::Event with_stacks_cut(event::Event event, std::size_t depth) {
  auto& row = std::get<event::Row>(event.body);
  for (auto* party : {&row.waiter, &row.holder}) {
    if (is_deeper(*party, depth)) (*party)->stack.resize(depth);
  }
  return event;
}

}  // namespace

Collector::Collector(const ReportOptions& options, const Filters& filters, analysis::Period period)
    : filter_(filters, options.only),
      unmatched_(filters, options.only),
      period_(period),
      depth_(options.trace.max_stack),
      summary_(keys_of(options), wording_of(options), options.step, period),
      findings_(filter_, period, receivers_for(options)) {
  if (makes_the_page(options)) page_.emplace();
}

ChosenFindings::Receivers Collector::receivers_for(const ReportOptions& options) {
  const bool has_verdict = options.verdict || (options.is_for_people() && options.baseline.empty());
  ChosenFindings::Receivers receivers{.passed_over = [this] { summary_.pass_over(); }};
  if (options.incidents || (has_verdict && !options.stalls)) {
    receivers.incident = [this](const std::string& host, event::Incident&& incident) {
      incidents_.add(host, std::move(incident));
    };
  }
  if (makes_the_page(options)) {
    receivers.other_side = [this](const std::string& host, event::Incident&& incident,
                                  const event::Party& victim) {
      incidents_.add(host, std::move(incident), analysis::name_of(victim).text);
    };
  }
  if (has_verdict || options.stalls) {
    receivers.long_wait = [this, &options](const analysis::WholeWait& whole) {
      summary_.count(whole.wait);
      if (options.stalls) stalls_.push_back(view::line_of(whole, options.presentation));
      if (page_) page_->add(whole);
    };
  }
  return receivers;
}

void Collector::add(const std::shared_ptr<const event::Event>& shared) {
  const event::Event& event = *shared;
  unmatched_.add(event);
  if (!filter_.keeps_host(event.host_name)) return summary_.pass_over();
  summary_.runs().add(event);
  findings_.add(shared);
  if (!period_.contains(event.timestamp)) return;
  if (page_) page_->watch(event);
  const auto* row = std::get_if<event::Row>(&event.body);
  if (row == nullptr && !std::holds_alternative<event::Pressure>(event.body)) return;
  const EventFilter::Decision answer = filter_.answer(event.body);
  if (answer == EventFilter::Decision::kCannotTell)
    undecided_ += std::min(row->wait.total, event::Nanos::max() - undecided_);
  if (answer != EventFilter::Decision::kKeep) return summary_.pass_over();
  const bool is_too_deep =
      row && (is_deeper(row->waiter, depth_) || is_deeper(row->holder, depth_));
  is_too_deep ? count(with_stacks_cut(event, depth_)) : count(event);
}

void Collector::count(const event::Event& event) {
  summary_.add(event);
  if (page_) page_->add(event);
}

void Collector::finish(std::uint64_t repeats) {
  findings_.finish();
  unmatched_.note_in(summary_.runs());
  summary_.runs().set_repeats(repeats);
}

}  // namespace lockblame::agent
