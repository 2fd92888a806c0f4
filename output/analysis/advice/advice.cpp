#include "output/analysis/advice/advice.h"

#include <fnmatch.h>
#include <toml++/toml.h>

#include <algorithm>
#include <map>

namespace lockblame::advice {
namespace {

using TomlNode = toml::node_view<const toml::node>;

template <class Read>
auto list_of(TomlNode entry, Read read) {
  std::vector<std::invoke_result_t<Read, TomlNode>> items;
  for (std::size_t i = 0; entry[i]; ++i) items.push_back(read(entry[i]));
  return items;
}

std::string text_in(TomlNode entry) {
  return entry.value_or(std::string());
}

Topic read_topic(TomlNode topic) {
  const auto read_case = [&](TomlNode each) {
    return Case{list_of(each["holder"], text_in),
                each["with_another_workload"].value_or(false),
                text_in(each["noun"] ? each["noun"] : topic["noun"]),
                text_in(each["when"]),
                text_in(each["do"]),
                text_in(each["source"])};
  };
  return {event::from_word<Topic::Category>(text_in(topic["type"])),
          list_of(topic["names"], text_in), text_in(topic["is"]),
          list_of(topic["case"], read_case)};
}

}  // namespace

const Case& Topic::case_for(const Signs& signs) const {
  const auto is_seen = [&signs](const std::string& glob) {
    return std::ranges::any_of(signs.functions, [&glob](const std::string& name) {
      return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
    });
  };
  const auto found = std::ranges::find_if(cases, [&](const Case& each) {
    return (signs.names_another_workload || !each.needs_another_workload) &&
           (each.functions.empty() || std::ranges::any_of(each.functions, is_seen));
  });
  return found == cases.end() ? cases.back() : *found;
}

const std::vector<Topic>& topics() {
  static const std::vector<Topic> kTopics = [] {
    const toml::table file = toml::parse(advice_text());
    std::vector<Topic> all = list_of(file["topic"], read_topic);
    std::ranges::move(list_of(file["definition"], read_topic), std::back_inserter(all));
    return all;
  }();
  return kTopics;
}

const Topic* find_topic(Topic::Category type, std::string_view name) {
  constexpr std::string_view kInnerLock = ".wait_lock";
  if (name.ends_with(kInnerLock)) name.remove_suffix(kInnerLock.size());
  static const auto kByName = [] {
    std::map<std::pair<Topic::Category, std::string_view>, const Topic*> index;
    for (const Topic& topic : topics()) {
      for (const std::string& each : topic.names) index[{topic.type, each}] = &topic;
    }
    return index;
  }();
  const auto found = kByName.find({type, name});
  return found == kByName.end() ? nullptr : found->second;
}

}  // namespace lockblame::advice
