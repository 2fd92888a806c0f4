#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "output/analysis/incident_list.h"
#include "output/analysis/sums/long_waits.h"
#include "output/view/analysis_names.h"
#include "output/view/report/presentation.h"

namespace lockblame::view {

// The report as one HTML file that needs no network.
class Page {
 public:
  Page();
  ~Page();

  // Records when each agent was running, so that the page can tell a quiet time from one that
  // nobody watched. Call this for every event of the period, even those that the filters drop.
  void watch(const event::Event& event);
  // Call these for the events and long waits that the filters keep.
  void add(const event::Event& event);
  void add(const analysis::WholeWait& wait);

  // Returns the finished page. Call this once, after everything has been added.
  std::string html(const Summary& summary, const analysis::IncidentList& incidents,
                   const Presentation& presentation);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// web/page.html with its styles and scripts inlined by the build.
std::string_view page_template();

}  // namespace lockblame::view
