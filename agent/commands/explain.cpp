#include "agent/commands/explain.h"

#include <fmt/format.h>

#include <map>
#include <optional>
#include <stdexcept>

#include "agent/console/console.h"
#include "agent/options/nearest.h"
#include "output/analysis/advice/advice.h"

namespace lockblame::agent {
namespace {

using view::Style;
using Category = advice::Topic::Category;

const std::map<Category, std::string_view> kTypesInWords{
    {Category::kLock, "a lock"},
    {Category::kCause, "a cause of waiting"},
    {Category::kReason, "a reason why no holder is named"},
    {Category::kState, "a holder's state"},
    {Category::kWord, "one of lockblame's words"}};

view::Lines topic_lines(const advice::Topic& topic, std::size_t width) {
  view::Lines lines =
      view::wrap({fmt::format("{}: {}", fmt::join(topic.names, ", "), kTypesInWords.at(topic.type)),
                  Style::kStrong},
                 width);
  view::append(lines, view::wrap({topic.is}, width));
  const auto add = [&](const advice::Case& each, const char* lead) {
    lines.emplace_back();
    view::append(lines, view::wrap({lead + each.when}, width));
    view::append(lines,
                 view::hang({{{"  What to do: ", Style::kStrong}}}, {each.what_to_do}, width));
    if (!each.source.empty())
      view::append(lines, view::hang({{{"  Source: ", Style::kFaint}}},
                                     {each.source, Style::kFaint}, width));
  };
  // A topic's cases are its pieces of advice. If the topic is one of lockblame's own terms, print
  // them as a plain list. Otherwise the last case is the usual one, so print it first, and then the
  // exceptions.
  if (topic.type == Category::kWord) {
    for (const advice::Case& each : topic.cases) add(each, "");
    return lines;
  }
  if (!topic.cases.empty()) add(topic.cases.back(), "Usually: ");
  for (std::size_t i = 0; i + 1 < topic.cases.size(); ++i) add(topic.cases[i], "Or: ");
  return lines;
}

std::vector<std::string> topic_names(std::optional<Category> type = {}) {
  std::vector<std::string> names;
  for (const advice::Topic& topic : advice::topics()) {
    if (!type || topic.type == type)
      names.insert(names.end(), topic.names.begin(), topic.names.end());
  }
  return names;
}

// Finds the topics for a name as a user would copy or type it. A report's table shows the cause
// `journal` as "[journal vda]" and the word `folded` as "(folded)", so the brackets and the device
// are removed. A lock is also found without its struct: mmap_lock finds mm_struct.mmap_lock.
std::vector<const advice::Topic*> topics_called(std::string name) {
  if (name.starts_with('[')) name = name.substr(1, name.find_first_of(" :]") - 1);
  if (name.starts_with('(') && name.ends_with(')')) name = name.substr(1, name.size() - 2);
  std::vector<const advice::Topic*> found;
  for (const auto& [type, words] : kTypesInWords) {
    if (const advice::Topic* topic = advice::find_topic(type, name)) found.push_back(topic);
  }
  if (!found.empty()) return found;
  for (const std::string& whole : topic_names(Category::kLock)) {
    if (whole.ends_with('.' + name)) found.push_back(advice::find_topic(Category::kLock, whole));
  }
  return found;
}

int explain(const Operands& operands) {
  const view::Terminal terminal = output_terminal();
  view::Lines lines;
  for (const std::string& name : operands.plain) {
    const auto found = topics_called(name);
    if (found.empty()) {
      throw std::invalid_argument(
          fmt::format("'{}' is no lock, cause or word that lockblame can explain{}", name,
                      suggestion(name, topic_names(), "lockblame explain lists them")));
    }
    for (const advice::Topic* topic : found) {
      view::append(lines, topic_lines(*topic, terminal.width));
      lines.emplace_back();
    }
  }
  for (const auto& [type, words] : kTypesInWords) {
    if (!operands.plain.empty()) break;
    view::append(lines, view::wrap({fmt::format("Each of these is {}:", words), Style::kStrong},
                                   terminal.width));
    view::append(lines,
                 view::wrap({fmt::to_string(fmt::join(topic_names(type), ", "))}, terminal.width));
    lines.emplace_back();
  }
  lines.pop_back();
  write_output(view::print(lines, terminal));
  return 0;
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Say what a lock, a cause or a word is, what sets it off and what to do",
          .operands = "[NAME...]",
          .run = explain,
          .examples = {{"lockblame explain inode.i_rwsem", "What is this lock?"},
                       {"lockblame explain journal", "What does this cause mean?"},
                       {"lockblame explain", "List all the names"}}};
}

}  // namespace lockblame::agent
