#include "agent/report/render.h"

#include "agent/console/console.h"
#include "output/view/report/comparison.h"
#include "output/view/report/incidents.h"
#include "output/view/report/profile.h"
#include "output/view/report/records.h"
#include "output/view/report/table.h"
#include "output/view/report/verdict_text.h"

namespace lockblame::agent {
namespace {

std::string as_text(const ReportOptions& options, Collector& input, const Collector* baseline,
                    const view::Presentation& presentation) {
  const analysis::Summary& summary = input.summary();
  const std::string& format = options.format;
  if (options.incidents) {
    return view::incident_sums(sum_incidents(input.incidents(), options.by, options.step),
                               options.by, summary, format, presentation);
  }
  if (options.stalls)
    return view::stall_list(input.take_stalls(), summary.runs(), format, presentation);
  if (options.verdict) {
    const analysis::Verdict verdict = verdict_on(summary, input.incidents());
    const view::Terminal& terminal = presentation.terminal;
    return format == "json" ? view::verdict_json(verdict)
                            : print(view::verdict_lines(verdict, terminal.width), terminal);
  }
  if (baseline != nullptr) {
    const view::Comparison comparison(baseline->summary(), summary, presentation);
    if (format == "csv") return comparison.csv();
    return format == "json" ? comparison.json_lines() : comparison.table();
  }
  if (format == "csv") return view::csv(summary.sums(), presentation);
  if (format == "json") return view::json_lines(summary.sums(), presentation);
  if (format == "folded") return view::folded(summary.sums(), presentation);
  if (format == "pprof") return view::profile(summary, presentation);
  if (format == "html") return input.page().html(summary, input.incidents(), presentation);
  return view::table(summary, verdict_on(summary, input.incidents()), presentation);
}

}  // namespace

void render(const ReportOptions& options, Collector& input, const Collector* baseline,
            const view::Presentation& presentation) {
  if (options.incidents && options.by.empty()) {
    view::write_incidents(input.incidents(), input.summary(), options.format, presentation,
                          write_output);
  } else {
    write_output(as_text(options, input, baseline, presentation));
  }
}

}  // namespace lockblame::agent
