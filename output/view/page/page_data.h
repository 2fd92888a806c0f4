#pragma once

#include <fmt/ranges.h>

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "output/view/analysis_names.h"
#include "output/view/page/steps.h"
#include "output/view/texts.h"

namespace lockblame::view {

// The data for the page's script, as web/model/data.ts describes it. Each part of the page adds its
// own fields.
struct PageData {
  nlohmann::json fields;
  // Fields that are long lists. Each element is kept as JSON text, since nlohmann::json objects
  // would take five times the memory.
  std::map<std::string, std::vector<std::string>> lists;
  Texts texts;
  // The ids of texts such as "(unknown)", which are not real names.
  std::set<Texts::TextId> placeholders;
  Millis step{};
  std::int64_t first_step = 0;
  std::vector<std::string> merged;  // sentences on what was left out to keep the page small

  Texts::TextId id_of(const Cell& cell) {
    const Texts::TextId id = texts.id_of(cell.text);
    if (cell.is_placeholder) placeholders.insert(id);
    return id;
  }

  void set_numbers(const std::string& field, const std::vector<std::int64_t>& numbers) {
    lists[field].push_back(fmt::to_string(fmt::join(numbers, ",")));
  }
};

// The page's script counts time in milliseconds since 1970.
inline std::int64_t millis(event::Time time) {
  return time.time_since_epoch().count();
}

}  // namespace lockblame::view
