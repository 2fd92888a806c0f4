#include "output/view/page/page_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "output/analysis/advice/advice.h"
#include "output/event/text.h"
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

// The name under which `lockblame explain` knows this lock or cause. It is empty if there is none.
std::string topic_name(const event::Row& row) {
  using Category = advice::Topic::Category;
  const advice::Topic* topic = advice::find_topic(
      row.is_for_a_lock() ? Category::kLock : Category::kCause, what_of(row.awaited));
  return topic != nullptr ? topic->names.front() : "";
}

// Names the particular thing that was waited for: the file or process that a lock belongs to, or a
// cause's path or server.
Cell instance_of(const event::Row& row) {
  const event::Cause* cause = row.cause();
  if (cause == nullptr) return cell(Key::kInstance, row);
  return {event::as_text(cause->path.empty() ? cause->server : cause->path)};
}

}  // namespace

Texts::TextId PageRows::detail_id(const Cell& detail) {
  if (detail.is_placeholder) return 0;
  if (details_.bytes() < kMostDetailBytes || details_.contains(detail.text))
    return details_.id_of(detail.text);
  has_lost_details_ = true;
  return 0;
}

void PageRows::add(const event::Event& event, const event::Row& row) {
  const auto id = [&](Key key, Wording wording = Wording::kStable) {
    const auto [text, is_placeholder] = cell(key, row, {event.host_name}, wording);
    const Texts::TextId found = names_.id_of(text);
    if (is_placeholder) placeholders_.insert(found);
    return found;
  };
  const RowNames identity{id(Key::kHost),
                          id(Key::kWaiter),
                          id(Key::kLock),
                          id(Key::kHolder),
                          id(Key::kHolder, Wording::kPlain),
                          id(Key::kRelation),
                          id(Key::kCause)};
  const auto [known, is_new] = numbers_.try_emplace(identity, series_.size());
  if (is_new) series_.push_back({.identity = identity, .topic = names_.id_of(topic_name(row))});
  series_[known->second].total += row.wait.total;
  add_wait_.run(known->second, millis(event.timestamp), row.wait.total.count(),
                static_cast<std::int64_t>(row.wait.count),
                row.wait.count > 0 ? row.wait.max.count() : 0, detail_id(cell(Key::kStack, row)),
                detail_id(cell(Key::kHolderStack, row)), detail_id(instance_of(row)));
}

const std::string& PageRows::name(const RowNames& identity, NamePart part) const {
  return names_.all()[identity[part]];
}

std::vector<PageRows::RowSeries*> PageRows::ranked() {
  std::vector<RowSeries*> all;
  all.reserve(series_.size());
  for (RowSeries& each : series_) all.push_back(&each);
  std::ranges::sort(all, [this](const RowSeries* a, const RowSeries* b) {
    if (a->total != b->total) return a->total > b->total;
    const auto text = [this](Texts::TextId id) -> auto& { return names_.all()[id]; };
    return std::ranges::lexicographical_compare(a->identity, b->identity, {}, text, text);
  });
  return all;
}

nlohmann::json PageRows::names_of(const RowNames& identity, PageData& data) const {
  constexpr std::array<const char*, kParts> kFields{"host",        "waiter",   "on",   "holder",
                                                    "holderWords", "relation", "cause"};
  nlohmann::json row;
  for (std::size_t part = 0; part < kParts; ++part) {
    const Texts::TextId id = identity[part];
    row[kFields[part]] = data.id_of({names_.all()[id], placeholders_.contains(id)});
  }
  return row;
}

// Merges the rows that the page has no room for. Their lock and holder become "(merged)", and so
// does their waiter unless it is among the kMostMergedWaiters heaviest.
void PageRows::merge(std::span<RowSeries*> lightest, PageData& data, const Summary& summary) {
  if (lightest.empty()) return;
  placeholders_.insert(names_.id_of(kMerged));
  std::map<Texts::TextId, event::Nanos> by_waiter;
  for (const RowSeries& each : series_) by_waiter[each.identity[kWaiter]] += each.total;
  std::set<std::tuple<event::Nanos, std::string_view>> heaviest;
  for (const auto& [waiter, total] : by_waiter) {
    heaviest.emplace(total, names_.all()[waiter]);
    if (heaviest.size() > kMostMergedWaiters) heaviest.erase(heaviest.begin());
  }
  nlohmann::json& rows = data.fields["rows"];
  std::map<RowNames, std::int64_t> places;
  event::Nanos total{};
  for (RowSeries* series : lightest) {
    RowNames left = series->identity;
    left[kLabel] = left[kHolder] = left[kHolderWords] = names_.id_of(kMerged);
    if (!heaviest.contains({by_waiter[left[kWaiter]], name(left, kWaiter)}))
      left[kWaiter] = left[kLabel];
    const auto [place, is_new] = places.try_emplace(left, rows.size());
    if (is_new) rows.push_back(names_of(left, data));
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
  std::vector<RowSeries*> all = ranked();
  const std::size_t whole = std::min(all.size(), kMostWhole);
  nlohmann::json& rows = data.fields["rows"] = nlohmann::json::array();
  for (RowSeries* series : std::span(all).first(whole)) {
    series->place = static_cast<std::int64_t>(rows.size());
    rows.push_back(names_of(series->identity, data));
    rows.back()["topic"] = data.texts.id_of(names_.all()[series->topic]);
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

void PageRows::write_heaviest(const std::string& column, PageData& data,
                              const std::function<std::int64_t(Texts::TextId)>& number_on_page) {
  const std::string query = fmt::format(
      "SELECT series, (time - 1) / ? AS step, {} AS detail, sum(total) AS weight FROM waits "
      "WHERE detail != 0 GROUP BY series, step, detail ORDER BY weight DESC LIMIT ?",
      column);
  scratch::Statement heaviest = database_.prepare(query.c_str());
  heaviest.start(data.step.count(), static_cast<std::int64_t>(kMostDetailCells + 1));
  std::vector<std::int64_t> cells;
  for (std::size_t count = 0; heaviest.next(); ++count) {
    const std::int64_t row = series_[heaviest.number(0)].place;
    has_lost_details_ |= count == kMostDetailCells;
    if (row >= static_cast<std::int64_t>(kMostWhole)) continue;
    cells.insert(cells.end(), {row, heaviest.number(1) - data.first_step,
                               number_on_page(heaviest.number(2)), heaviest.number(3)});
  }
  data.set_numbers(column + "Cells", cells);
}

void PageRows::write_details(PageData& data) {
  nlohmann::json& stacks = data.fields["stacks"] = nlohmann::json::array();
  std::map<Texts::TextId, std::int64_t> places;
  const auto place_of_stack = [&](Texts::TextId stack) {
    const auto [place, is_new] = places.try_emplace(stack, stacks.size());
    if (is_new) stacks.push_back(frame_ids(details_.all()[stack], data.texts));
    return place->second;
  };
  write_heaviest("waiter", data, place_of_stack);
  write_heaviest("holder", data, place_of_stack);
  write_heaviest("instance", data, [&](Texts::TextId instance) {
    return data.texts.id_of(details_.all()[instance]);
  });
  if (has_lost_details_) {
    data.merged.emplace_back(
        "There are more stacks or names of files than a page holds. In the flame graphs, the time "
        "of the stacks that were left out ends at their lock. The time of a file can be too low.");
  }
}

}  // namespace lockblame::view
