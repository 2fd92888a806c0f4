#include "agent/report/collector.h"

#include <algorithm>

namespace lockblame::agent {
namespace {

// Folded stacks and a profile's samples are rows whose last keys are the stacks.
std::vector<view::Key> keys_of(const ReportOptions& options) {
  if (options.format == "html") return view::blame_keys();
  std::vector<view::Key> keys = options.by;
  if (options.format != "folded" && options.format != "pprof") return keys;
  const view::Presentation& how = options.presentation;
  if (how.waiter_stacks || !how.holder_stacks) keys.push_back(view::Key::kStack);
  if (how.holder_stacks) keys.push_back(view::Key::kHolderStack);
  return keys;
}

view::Wording wording_of(const ReportOptions& options) {
  return options.format == "table" || options.format == "html" ? view::Wording::kPlain
                                                               : view::Wording::kStable;
}

void trim_stack(std::optional<event::Party>& party, std::size_t depth) {
  if (party && party->stack.size() > depth) party->stack.resize(depth);
}

}  // namespace

Collector::Collector(const ReportOptions& options, const Filters& filters, view::Period period)
    : filter_(filters, options.only),
      typos_(filters, options.only),
      period_(period),
      depth_(options.trace.max_stack),
      summary_(keys_of(options), wording_of(options), options.step) {
  if (options.stalls) summary_.list_every_stall();
  if (options.format != "html" || options.stalls) return;
  page_.emplace();
  summary_.limit_rows(view::Page::kMostSummaryRows);
}

void Collector::add(event::Event& event) {
  typos_.add(event);
  if (!filter_.keeps_host(event.host_name)) return summary_.pass_over();
  if (event.timestamp < period_.from) summary_.runs().add_earlier(event);
  if (!period_.contains(event.timestamp)) return summary_.pass_over();
  summary_.runs().add(event);
  if (page_) page_->watch(event);
  auto* row = std::get_if<event::Contention>(&event.body);
  const EventFilter::Verdict verdict = filter_.judge(event.body);
  if (verdict == EventFilter::Verdict::kCannotTell && row != nullptr) {
    undecided_ += std::min(row->wait.total, event::Nanos::max() - undecided_);
  }
  if (verdict != EventFilter::Verdict::kKeep) return summary_.pass_over();
  if (row != nullptr) {
    trim_stack(row->waiter, depth_);
    trim_stack(row->holder, depth_);
  }
  summary_.add(event);
  if (page_) page_->add(event);
}

void Collector::finish(std::uint64_t repeats) {
  typos_.note_in(summary_.runs());
  summary_.runs().set_repeats(repeats);
}

}  // namespace lockblame::agent
