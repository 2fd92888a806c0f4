#include "agent/report/render.h"

#include "output/view/report/comparison.h"
#include "output/view/report/profile.h"
#include "output/view/report/records.h"
#include "output/view/report/stall_list.h"
#include "output/view/report/table.h"
#include "output/view/verdict/verdict.h"

namespace lockblame::agent {

std::string render(const ReportOptions& options, Collector& input, const Collector* baseline,
                   const view::Presentation& presentation) {
  const view::Summary& summary = input.summary();
  const std::string& format = options.format;
  if (options.stalls) return view::stall_list(summary, format, presentation);
  if (options.verdict) {
    return format == "json" ? view::verdict_on(summary).json()
                            : view::verdict_alone(summary, presentation.terminal);
  }
  if (baseline != nullptr) {
    const view::Comparison comparison(baseline->summary(), summary, presentation);
    if (format == "csv") return comparison.csv();
    return format == "json" ? comparison.json_lines() : comparison.table();
  }
  if (format == "csv") return view::csv(summary.rows(), presentation);
  if (format == "json") return view::json_lines(summary.rows(), presentation);
  if (format == "folded") return view::folded(summary.rows(), presentation);
  if (format == "pprof") return view::profile(summary, presentation);
  if (format == "html") return input.page().html(summary, presentation.notes);
  return view::table(summary, presentation);
}

}  // namespace lockblame::agent
