#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "output/view/summary/summary.h"

namespace lockblame::view {

// The report as one HTML file that needs no network.
class Page {
 public:
  // Its summary needs only enough rows for the verdict and the advice.
  static constexpr std::size_t kMostSummaryRows = 10'000;

  Page();
  ~Page();

  // Takes the events that the summary's runs do.
  void watch(const event::Event& event);
  // Takes the events that the summary counts.
  void add(const event::Event& event);

  // Call it once.
  std::string html(const Summary& summary, const std::vector<std::string>& notes);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// web/page.html with its styles and scripts inlined by the build.
std::string_view page_template();

}  // namespace lockblame::view
