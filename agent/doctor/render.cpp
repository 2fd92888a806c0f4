#include "agent/doctor/render.h"

#include <fmt/format.h>

#include <algorithm>

#include "output/event/json.h"
#include "output/event/text.h"
#include "output/event/units.h"
#include "output/view/report/records.h"
#include "output/view/summary/caveats.h"

namespace lockblame::agent {
namespace {

using view::Lines;
using view::Style;
using Verdict = bpf::Finding::Verdict;

view::Span word_for(Verdict verdict) {
  if (verdict == Verdict::kOk) return {"ok", Style::kGood};
  if (verdict == Verdict::kLimited) return {"limited", Style::kWarning};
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
      std::ranges::count(examination.findings, Verdict::kLimited, &bpf::Finding::verdict);
  if (limits == 0) return "lockblame can trace this host.";
  return fmt::format("lockblame can trace this host, with {}.",
                     event::format_count(limits, "limit"));
}

std::string finding_json(const bpf::Finding& finding) {
  return fmt::format(R"({{"check":{},"verdict":"{}","detail":{}{}}})", event::quote(finding.check),
                     word_for(finding.verdict).text, event::quote(finding.detail),
                     finding.fix.empty() ? "" : ",\"fix\":" + event::quote(finding.fix));
}

}  // namespace

std::string to_text(const Examination& examination, const view::Terminal& terminal) {
  const std::size_t width = terminal.width;
  Lines lines;
  for (const bpf::Finding& finding : examination.findings) {
    view::append(lines, entry(word_for(finding.verdict), finding.check, {finding.detail}, width));
    if (finding.fix.empty()) continue;
    view::append(lines, entry({}, "", {"fix: " + finding.fix, Style::kWaiter}, width));
  }
  if (examination.started) view::append(lines, status_lines(*examination.started, width));
  lines.emplace_back();
  view::append(lines, view::wrap({std::string(view::kNeverSeen), Style::kFaint}, width));
  view::append(lines, view::wrap({conclusion(examination), Style::kStrong}, width));
  return view::print(lines, terminal);
}

std::string to_json(const Examination& examination) {
  std::vector<std::string> findings;
  std::ranges::transform(examination.findings, std::back_inserter(findings), finding_json);
  std::string text = fmt::format(R"({{"can_trace":{},"findings":[{}])",
                                 examination.first_fatal() == nullptr, fmt::join(findings, ","));
  if (const auto& status = examination.started) {
    text += fmt::format(R"(,"features":{},"missing":{},"blind_spots":{})",
                        view::json_list(status->features), view::json_list(status->missing),
                        view::json_list(status->blind_spots));
  }
  return text + "}\n";
}

}  // namespace lockblame::agent
