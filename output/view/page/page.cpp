#include "output/view/page/page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "output/analysis/sums/caveats.h"
#include "output/event/text.h"
#include "output/event/units.h"
#include "output/view/page/holder_aliases.h"
#include "output/view/page/page_findings.h"
#include "output/view/page/page_rows.h"
#include "output/view/page/page_stalls.h"

namespace lockblame::view {
namespace {

constexpr std::int64_t kMostSteps = 10'000;
constexpr std::size_t kMostSpans = 30'000;
constexpr std::int64_t kMostPressureCells = 20'000;

std::string host_of(const event::Event& event) {
  return cell(Key::kHost, {}, {event.host_name}).text;
}

// Describes how the report was made, so that the page can show the equivalent command. `since` and
// `until` are null if those options were not given.
nlohmann::json origin_on_page(const ReportOrigin& origin, const Period& asked) {
  nlohmann::json written{{"filters", nlohmann::json::array()},
                         {"input", nlohmann::json::array()},
                         {"since", nullptr},
                         {"until", nullptr}};
  for (const auto& [option, value] : origin.filters)
    written["filters"].push_back(nlohmann::json::array({option, event::as_text(value)}));
  for (const std::string& word : origin.input) written["input"].push_back(event::as_text(word));
  if (asked.from != event::Time::min()) written["since"] = millis(asked.from);
  if (asked.to != event::Time::max()) written["until"] = millis(asked.to);
  return written;
}

}  // namespace

struct Page::Parts {
  // The page's timeline is divided into steps of equal length. This is the part of one step in
  // which one agent was running, from the start of its first event in the step to the end of its
  // last.
  struct WatchedSpan {
    Period period{event::Time::max(), event::Time::min()};

    void operator+=(const WatchedSpan& more) {
      period = {std::min(period.from, more.period.from), std::max(period.to, more.period.to)};
    }
  };

  // Chooses the length of the timeline's steps. It is at least three quarters of the agents'
  // average reporting window. A window's waits all go into one step, so shorter steps would mostly
  // be empty.
  [[nodiscard]] Millis shortest_step(const Period& all) const {
    const auto usual = std::chrono::round<Millis>(all_windows / std::max(windows, 1.0) * 0.75);
    return step_of_at_least(std::max({usual, spans.step(), (all.to - all.from) / kMostSteps}));
  }

  void write_spans() {
    spans.widen(data.step);
    std::vector<std::int64_t> flat;
    for (const auto& [place, span] : spans.cells()) {
      flat.insert(flat.end(), {place.first, place.second - data.first_step,
                               millis(span.period.from), millis(span.period.to)});
    }
    data.set_numbers("spans", flat);
    data.fields["runHosts"] = run_hosts;
  }

  void write_watches(const Runs& all) {
    std::vector<std::int64_t> flat;
    for (const auto& [host, period, overhang, cut_off] : all.watches()) {
      const auto before = [](event::Time time, event::Nanos by) {
        return millis(time - std::chrono::ceil<Millis>(by));
      };
      flat.insert(
          flat.end(),
          {data.texts.id_of(cell(Key::kHost, {}, {host}).text),
           period.from == all.asked().from ? before(period.from, overhang) : millis(period.from),
           millis(period.to), cut_off > event::Nanos{} ? before(all.asked().to, cut_off) : 0});
    }
    data.fields["watches"] = flat;
  }

  void write_pressure() {
    scratch::Statement heaviest = database.prepare(R"(
      SELECT host, waiter, (time - 1) / ? - ? AS step,
             total(lock), total(blocking), iif(count(cpu), total(cpu), -1),
             iif(count(throttled), total(throttled), -1), iif(count(io), total(io), -1),
             iif(count(memory), total(memory), -1)
      FROM pressure GROUP BY host, waiter, step
      ORDER BY total(lock) + total(blocking) + total(cpu) + total(io) + total(memory) DESC)");
    heaviest.start(data.step.count(), data.first_step);
    std::vector<std::int64_t> flat;
    for (std::int64_t count = 0; heaviest.next(); ++count) {
      if (count == kMostPressureCells) {
        data.merged.emplace_back("Pressure has only its heaviest steps, so it can be too low.");
        break;
      }
      for (int column = 0; column < 9; ++column) flat.push_back(heaviest.number(column));
    }
    data.set_numbers("pressure", flat);
  }

  PageData data;
  PageRows rows;
  PageStalls stalls{data};
  HolderAliases aliases;
  Texts runs;
  std::vector<Texts::TextId> run_hosts{0};
  StepGrid<WatchedSpan> spans{kMostSpans, step_lengths().front()};
  double windows = 0;
  std::chrono::duration<double> all_windows{};
  scratch::Database database{
      "CREATE TABLE pressure (host, waiter, time, lock, blocking, cpu, throttled, io, memory)"};
  scratch::Statement add_pressure = database.prepare(
      "INSERT INTO pressure VALUES (?, ?, ?, ?, ?, nullif(?, -1), nullif(?, -1), nullif(?, -1), "
      "nullif(?, -1))");
};

Page::Page() : parts_(std::make_unique<Parts>()) {}

Page::~Page() = default;

void Page::watch(const event::Event& event) {
  const Texts::TextId run = parts_->runs.id_of(event.run_id + '\n' + event.host_name);
  if (run == std::ssize(parts_->run_hosts))
    parts_->run_hosts.push_back(parts_->data.texts.id_of(host_of(event)));
  parts_->spans.add(run, event.timestamp, {analysis::period_of(event)});
}

void Page::add(const event::Event& event) {
  if (const auto* row = std::get_if<event::Row>(&event.body)) {
    ++parts_->windows;
    parts_->all_windows += row->interval;
    parts_->rows.add(event, *row);
    if (row->holder) parts_->aliases.add(*row->holder);
  }
  if (const auto* held = std::get_if<event::Pressure>(&event.body)) {
    const auto nanos = [](auto time) { return time.value_or(event::Nanos(-1)).count(); };
    Texts& texts = parts_->data.texts;
    parts_->add_pressure.run(
        texts.id_of(host_of(event)), texts.id_of(analysis::name_of(held->waiter).text),
        millis(event.timestamp), held->lock.count(), held->blocking.count(), nanos(held->cpu),
        nanos(held->throttled), nanos(held->io), nanos(held->memory));
  }
}

void Page::add(const analysis::WholeWait& wait) {
  parts_->stalls.add(wait);
  if (wait.wait.holder) parts_->aliases.add(*wait.wait.holder);
  if (wait.wait.root_cause) parts_->aliases.add(*wait.wait.root_cause);
}

std::string Page::html(const Summary& summary, const analysis::IncidentList& incidents,
                       const Presentation& presentation) {
  PageData& data = parts_->data;
  const Runs& runs = summary.runs();
  const Period period = runs.period().value_or(Period{{}, {}});
  data.step = parts_->shortest_step(period);
  data.first_step = step_number(period.from + Millis(period.from < period.to ? 1 : 0), data.step);
  for (const auto& [place, span] : parts_->spans.cells())
    data.first_step = std::min(data.first_step, place.second / (data.step / parts_->spans.step()));
  parts_->rows.write_cells(data, summary);
  parts_->rows.write_details(data);
  parts_->stalls.write();
  parts_->write_spans();
  parts_->write_pressure();
  parts_->write_watches(runs);
  write_findings(data, summary, incidents, parts_->aliases);
  parts_->aliases.write(data);

  std::vector<std::string> caveats;
  std::ranges::transform(presentation.notes, std::back_inserter(caveats), event::as_text);
  caveats.push_back(event::as_text(closing_line(summary)));
  std::vector<std::int64_t> lengths;
  std::ranges::transform(step_lengths(), std::back_inserter(lengths), &Millis::count);
  data.fields.update({{"scope", scope_sentence(runs.with_whole_windows())},
                      {"origin", origin_on_page(presentation.origin, runs.asked())},
                      {"warnings", warnings(runs)},
                      {"placeholders", data.placeholders},
                      {"caveats", caveats},
                      {"merged", data.merged},
                      {"step", data.step.count()},
                      {"firstStep", data.first_step},
                      {"stepLengths", lengths},
                      {"texts", data.texts.all()}});
  std::string text = data.fields.dump();
  for (const auto& [name, elements] : data.lists)
    text.insert(text.size() - 1, fmt::format(R"(,"{}":[{}])", name, fmt::join(elements, ",")));
  // Escape every "<", so that a name which contains "</script>" cannot end the element that holds
  // the data.
  boost::replace_all(text, "<", "\\u003c");
  return boost::replace_first_copy(std::string(page_template()), "REPORT_DATA", text);
}

}  // namespace lockblame::view
