#include "agent/doctor/render.h"

#include <fmt/format.h>

#include <algorithm>

#include "output/analysis/sums/caveats.h"
#include "output/event/json_writer.h"
#include "output/event/text.h"
#include "output/event/units.h"
#include "output/view/report/records.h"

namespace lockblame::agent {
namespace {

using view::Lines;
using view::Style;
using Severity = bpf::CheckResult::Severity;

view::Span word_for(Severity severity) {
  if (severity == Severity::kOk) return {"ok", Style::kGood};
  if (severity == Severity::kLimited) return {"limited", Style::kWarning};
  return {"fatal", Style::kAlarm};
}

Lines entry(const view::Span& word, std::string_view title, const view::Span& text,
            std::size_t width) {
  const view::Line label{{{fmt::format("{:<9}", word.text), word.style},
                          {fmt::format("{:<14}", title), Style::kStrong}}};
  return view::hang(label, {event::as_text(text.text), text.style}, width);
}

Lines status_lines(const event::Status& status, std::size_t width) {
  Lines lines(1);
  for (const auto& [title, list] :
       {std::pair("features", &status.features), std::pair("missing", &status.missing),
        std::pair("blind spots", &status.blind_spots)}) {
    const std::string text = list->empty() ? "none" : fmt::to_string(fmt::join(*list, ", "));
    view::append(lines, entry({}, title, {text}, width));
  }
  return lines;
}

std::string conclusion(const Examination& examination) {
  if (examination.first_fatal() != nullptr)
    return "lockblame cannot trace here until what is fatal is fixed.";
  const auto limits =
      std::ranges::count(examination.findings, Severity::kLimited, &bpf::CheckResult::severity);
  if (limits == 0) return "lockblame can trace this host.";
  return fmt::format("lockblame can trace this host, with {}.",
                     event::format_count(limits, "limit"));
}

using Json = event::JsonWriter::Json;

Json finding_json(const bpf::CheckResult& finding) {
  Json object;
  event::JsonWriter writer(object, {});
  writer.always("check", finding.check);
  writer.always("verdict", word_for(finding.severity).text);
  writer.always("detail", finding.detail);
  writer.optional("fix", finding.fix);
  return object;
}

}  // namespace

std::string to_text(const Examination& examination, const view::Terminal& terminal) {
  const std::size_t width = terminal.width;
  Lines lines;
  for (const bpf::CheckResult& finding : examination.findings) {
    view::append(lines, entry(word_for(finding.severity), finding.check, {finding.detail}, width));
    if (finding.fix.empty()) continue;
    view::append(lines, entry({}, "", {"fix: " + finding.fix, Style::kWaiter}, width));
  }
  if (examination.started) view::append(lines, status_lines(*examination.started, width));
  lines.emplace_back();
  view::append(lines, view::wrap({std::string(analysis::kNeverSeen), Style::kFaint}, width));
  view::append(lines, view::wrap({conclusion(examination), Style::kStrong}, width));
  return view::print(lines, terminal);
}

std::string to_json(const Examination& examination) {
  Json object{{"can_trace", examination.first_fatal() == nullptr}};
  for (const bpf::CheckResult& finding : examination.findings)
    object["findings"].push_back(finding_json(finding));
  if (const auto& status = examination.started) {
    event::JsonWriter writer(object, {});
    writer.always("features", status->features);
    writer.always("missing", status->missing);
    writer.always("blind_spots", status->blind_spots);
  }
  return object.dump() + '\n';
}

}  // namespace lockblame::agent
