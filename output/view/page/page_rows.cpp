#include "output/view/page/page_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <ranges>
#include <set>

#include "output/analysis/advice/choice.h"
#include "output/event/units.h"

namespace lockblame::view {
namespace {

constexpr std::string_view kMerged = "(merged)";

struct WaitCell {
  std::int64_t total = 0;
  std::int64_t count = 0;
  std::int64_t longest = 0;

  void operator+=(const WaitCell& more) {
    *this = {total + more.total, count + more.count, std::max(longest, more.longest)};
  }
};

nlohmann::json frame_ids(const std::string& stack, Texts& texts) {
  nlohmann::json frames = nlohmann::json::array();
  for (const auto frame : std::views::split(stack, ';'))
    frames.push_back(texts.id_of({frame.begin(), frame.end()}));
  return frames;
}

}  // namespace

Texts::Id PageRows::stack_of(Key side, const event::Row& row) {
  const auto [stack, is_unknown] = cell(side, row);
  if (is_unknown) return 0;
  if (stacks_.bytes() < kMostStackBytes || stacks_.contains(stack)) return stacks_.id_of(stack);
  has_lost_stacks_ = true;
  return 0;
}

void PageRows::add(const event::Event& event, const event::Row& row) {
  const auto id = [&](Key key, Wording wording = Wording::kStable) {
    return names_.id_of(cell(key, row, {event.host_name}, wording).text);
  };
  const Identity identity{id(Key::kHost),
                          id(Key::kWaiter),
                          id(Key::kLock),
                          id(Key::kHolder),
                          id(Key::kHolder, Wording::kPlain),
                          id(Key::kRelation),
                          id(Key::kCause)};
  const auto [known, is_new] = numbers_.try_emplace(identity, series_.size());
  if (is_new) series_.push_back({.identity = identity});
  Series& series = series_[known->second];
  series.total += row.wait.total;
  if (row.wait.total > series.heaviest) {
    series.heaviest = row.wait.total;
    pack(event.body, packed_);
    set_example_.run(known->second, packed_.details, packed_.figures);
  }
  add_wait_.run(known->second, event.timestamp.time_since_epoch().count(), row.wait.total.count(),
                static_cast<std::int64_t>(row.wait.count),
                row.wait.count > 0 ? row.wait.max.count() : 0, stack_of(Key::kStack, row),
                stack_of(Key::kHolderStack, row));
}

const std::string& PageRows::name(const Identity& identity, Part part) const {
  return names_.all()[identity[part]];
}

std::vector<PageRows::Series*> PageRows::ranked() {
  std::vector<Series*> all;
  all.reserve(series_.size());
  for (Series& each : series_) all.push_back(&each);
  std::ranges::sort(all, [this](const Series* a, const Series* b) {
    if (a->total != b->total) return a->total > b->total;
    const auto text = [this](Texts::Id id) -> auto& { return names_.all()[id]; };
    return std::ranges::lexicographical_compare(a->identity, b->identity, {}, text, text);
  });
  return all;
}

nlohmann::json PageRows::names_of(const Identity& identity, Texts& texts) const {
  constexpr std::array<const char*, kParts> kFields{"host",        "waiter",   "on",   "holder",
                                                    "holderWords", "relation", "cause"};
  nlohmann::json row;
  for (std::size_t part = 0; part < kParts; ++part)
    row[kFields[part]] = texts.id_of(names_.all()[identity[part]]);
  return row;
}

nlohmann::json PageRows::described(const Series& series, Texts& texts) {
  event::Body example;
  find_example_.start(&series - series_.data()).next();
  unpack(find_example_.text(0), find_example_.text(1), example);
  const analysis::Blame blame = analysis::blame_of(std::get<event::Row>(example));
  const analysis::Advice advice = advice_for(blame);
  nlohmann::json row = names_of(series.identity, texts);
  row["about"] = texts.id_of(awaited_in_words(blame));
  row["advice"] = texts.id_of(boost::trim_copy(advice.likely_cause + '\n' + advice.what_to_do));
  row["suspect"] = texts.id_of(blame.suspect ? analysis::name_of(*blame.suspect).text : "");
  return row;
}

// The lightest rows lose their lock and holder, and most of them their waiter too.
void PageRows::merge(std::span<Series*> lightest, PageData& data, const Summary& summary) {
  if (lightest.empty()) return;
  std::map<Texts::Id, event::Nanos> by_waiter;
  for (const Series& each : series_) by_waiter[each.identity[kWaiter]] += each.total;
  std::set<std::tuple<event::Nanos, std::string_view>> heaviest;
  for (const auto& [waiter, total] : by_waiter) {
    heaviest.emplace(total, names_.all()[waiter]);
    if (heaviest.size() > kMostMergedWaiters) heaviest.erase(heaviest.begin());
  }
  nlohmann::json& rows = data.fields["rows"];
  std::map<Identity, std::int64_t> places;
  event::Nanos total{};
  for (Series* series : lightest) {
    Identity left = series->identity;
    left[kLabel] = left[kHolder] = left[kHolderWords] = names_.id_of(kMerged);
    if (!heaviest.contains({by_waiter[left[kWaiter]], name(left, kWaiter)}))
      left[kWaiter] = left[kLabel];
    const auto [place, is_new] = places.try_emplace(left, rows.size());
    if (is_new) rows.push_back(names_of(left, data.texts));
    series->place = place->second;
    total += series->total;
  }
  data.merged.push_back(fmt::format(
      "The {} lightest rows, with {} or {} of the waiting, are under {}. They have lost their lock "
      "and holder, and their waiter unless it is among the {} heaviest, so a figure for one name "
      "can be too low by that much.",
      event::format_count(lightest.size()), event::format_duration(total),
      event::format_share(total, summary.total().total), kMerged, kMostMergedWaiters));
}

void PageRows::write_cells(PageData& data, const Summary& summary) {
  std::vector<Series*> all = ranked();
  const std::size_t whole = std::min(all.size(), kMostWhole);
  nlohmann::json& rows = data.fields["rows"] = nlohmann::json::array();
  for (Series* series : std::span(all).first(whole)) {
    series->place = static_cast<std::int64_t>(rows.size());
    rows.push_back(described(*series, data.texts));
  }
  merge(std::span(all).subspan(whole), data, summary);

  StepGrid<WaitCell> grid(kMostCells + rows.size(), data.step);
  for (auto waits = database_.prepare("SELECT series, time, total, count, longest FROM waits");
       waits.next();) {
    grid.add(series_[waits.number(0)].place, event::Time(Millis(waits.number(1))),
             {waits.number(2), waits.number(3), waits.number(4)});
  }
  data.first_step /= grid.step() / data.step;
  data.step = grid.step();
  std::vector<std::int64_t> cells;
  for (const auto& [place, cell] : grid.cells()) {
    cells.insert(cells.end(), {place.first, place.second - data.first_step, cell.total, cell.count,
                               cell.longest});
  }
  data.set_numbers("cells", cells);
}

void PageRows::write_stacks(PageData& data) {
  nlohmann::json& stacks = data.fields["stacks"] = nlohmann::json::array();
  std::map<Texts::Id, std::int64_t> places;
  for (const std::string side : {"waiter", "holder"}) {
    const std::string query = fmt::format(
        "SELECT series, (time - 1) / ? AS step, {}_stack AS stack, sum(total) AS weight FROM waits "
        "WHERE stack != 0 GROUP BY series, step, stack ORDER BY weight DESC LIMIT ?",
        side);
    scratch::Statement heaviest = database_.prepare(query.c_str());
    heaviest.start(data.step.count(), static_cast<std::int64_t>(kMostStackCells + 1));
    std::vector<std::int64_t> cells;
    for (std::size_t count = 0; heaviest.next(); ++count) {
      const std::int64_t row = series_[heaviest.number(0)].place;
      has_lost_stacks_ |= count == kMostStackCells;
      if (row >= static_cast<std::int64_t>(kMostWhole)) continue;
      const auto [place, is_new] = places.try_emplace(heaviest.number(2), stacks.size());
      if (is_new) stacks.push_back(frame_ids(stacks_.all()[place->first], data.texts));
      cells.insert(cells.end(),
                   {row, heaviest.number(1) - data.first_step, place->second, heaviest.number(3)});
    }
    data.set_numbers(side + "Cells", cells);
  }
  if (has_lost_stacks_) {
    data.merged.emplace_back(
        "There are more stacks than a page holds. In the flame graphs, the time of those that were "
        "left out ends at its lock.");
  }
}

}  // namespace lockblame::view
