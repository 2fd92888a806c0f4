#include "output/view/summary/findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "output/event/message.h"
#include "output/event/text.h"
#include "output/event/units.h"

namespace lockblame::view {
namespace {

using event::format_duration;
using event::Nanos;
using Rows = std::vector<const Row*>;

// Waiting on a neighbour leads even when other rows are heavier, unless it is negligible.
constexpr Nanos kAlwaysNotable = std::chrono::milliseconds(100);
constexpr int kNotableFraction = 100;

std::string name_in(const Row& row, BlameCell cell) {
  return event::shorten(row.cells[cell], 200);
}

Nanos sum_where(const Rows& rows, auto matches) {
  Nanos sum{};
  for (const Row* row : rows) sum += matches(row->cells) ? row->wait.total : Nanos{};
  return sum;
}

// A workload that floods a lock also waits for it, and with its many tasks it can wait longer on
// its victim than the victim does on it. The culprit is the one that keeps more tasks waiting.
const Row* facing_the_culprit(const Row* row, const Rows& rows, const Tally& blame) {
  const auto& cells = row->cells;
  const Row* reverse = blame.find({cells[kHolderCell], cells[kLockCell], cells[kWaiterCell]});
  const auto blame_of = [&](const std::string& name) {
    return sum_where(rows, [&](const auto& each) {
      return each[kHolderCell] == name && each[kLockCell] == cells[kLockCell];
    });
  };
  const bool flip = reverse && blame_of(cells[kWaiterCell]) > blame_of(cells[kHolderCell]);
  return flip ? reverse : row;
}

const Row* lead_of(const Rows& rows, const Summary& summary) {
  const auto named = [](const Row* row) { return row->cells[kLockCell] != kFolded; };
  const Nanos notable = std::min(kAlwaysNotable, summary.total().total / kNotableFraction);
  const auto harm = std::ranges::find_if(rows, [&](const Row* row) {
    return named(row) && is_foreign(row->heaviest.relation) && row->wait.total >= notable;
  });
  if (harm != rows.end()) return facing_the_culprit(*harm, rows, summary.blame());
  const auto heaviest = std::ranges::find_if(rows, named);
  return heaviest == rows.end() ? nullptr : *heaviest;
}

std::string held_by(const Row& row) {
  const std::string& relation = row.heaviest.relation;
  if (relation == "self") return "held by its own tasks";
  if (relation == "kernel") return "held by the kernel";
  if (!row.heaviest.holder.evidence.empty() || !is_placeholder(row.cells[kHolderCell])) {
    return "held by " + name_in(row, kHolderCell);
  }
  return is_foreign(relation) ? "held by another workload" : "holder unknown";
}

std::string blame_sentence(const Row& row) {
  return fmt::format("{} waited {} on {}, {}.", name_in(row, kWaiterCell),
                     format_duration(row.wait.total), name_in(row, kLockCell), held_by(row));
}

std::string activity_sentence(const Sample& sample) {
  std::vector<std::string> parts;
  if (!sample.instance.empty()) parts.push_back("the lock was that of " + sample.instance);
  if (auto text = sample.holder.doing(); !text.empty()) parts.push_back("the holder was " + text);
  if (auto text = sample.waiter.doing(); !text.empty()) parts.push_back("the waiter was " + text);
  return parts.empty() ? "" : fmt::format("At its worst, {}.", fmt::join(parts, "; "));
}

std::string stall_sentence(const Stalls& stalls) {
  if (stalls.count() == 0) return "";
  return fmt::format("{}{}: {}.", event::format_count(stalls.count(), "stall"),
                     stalls.count() > 1 ? ", the longest" : "",
                     event::describe(stalls.longest().front()->stall));
}

std::string nothing_named(const Summary& summary) {
  if (summary.total() == event::Wait{}) {
    return summary.filtered() ? "No waits match the filters."
                              : "No waits on kernel locks were seen.";
  }
  return fmt::format("No lock stood out: all {} of waiting was in rows too small to name.",
                     format_duration(summary.total().total));
}

}  // namespace

const Row* lead_row(const Summary& summary) {
  return lead_of(summary.blame().ranked(), summary);
}

std::vector<std::string> findings(const Summary& summary) {
  const Rows rows = summary.blame().ranked();
  std::vector<std::string> sentences;
  if (const Row* lead = lead_of(rows, summary)) {
    sentences = {blame_sentence(*lead), activity_sentence(lead->heaviest)};
    if (lead != rows.front() && rows.front()->cells[kLockCell] != kFolded) {
      sentences.push_back("The largest share: " + blame_sentence(*rows.front()));
    }
  }
  sentences.push_back(stall_sentence(summary.stalls()));
  std::erase(sentences, "");
  if (sentences.empty()) sentences.push_back(nothing_named(summary));
  return sentences;
}

}  // namespace lockblame::view
