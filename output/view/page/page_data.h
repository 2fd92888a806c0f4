#pragma once

#include <fmt/ranges.h>

#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "output/view/page/steps.h"
#include "output/view/texts.h"

namespace lockblame::view {

// What the page's script gets, as web/model/data.ts describes it. Each part adds its own.
struct PageData {
  nlohmann::json fields;
  // Fields that are long lists, with each element as JSON text. A tree takes five times the memory.
  std::map<std::string, std::vector<std::string>> lists;
  Texts texts;
  Millis step{};
  std::int64_t first_step = 0;
  std::vector<std::string> merged;  // what a limit has cost, in sentences

  void set_numbers(const std::string& field, const std::vector<std::int64_t>& numbers) {
    lists[field].push_back(fmt::to_string(fmt::join(numbers, ",")));
  }
};

}  // namespace lockblame::view
