#include "bpf/symbols/instance.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

namespace lockblame::bpf {
namespace {

struct Paths {
  const char* node = nullptr;
  const char* name = nullptr;
};

const std::map<std::string_view, Paths> kPathsOfType{
    {"zone", {.node = "zone_pgdat.node_id", .name = "name"}},
    {"pglist_data", {.node = "node_id"}},
    {"lruvec", {.node = "pgdat.node_id"}},
    {"super_block", {.name = "s_id"}},
    {"journal_s", {.name = "j_devname"}},
    {"net_device", {.name = "name"}}};

}  // namespace

std::string instance_of(const Object& object, std::string_view type) {
  const auto found = kPathsOfType.find(type);
  if (found == kPathsOfType.end()) return "";
  const auto [node, name] = found->second;
  if (node == nullptr) return object.at(name).text();
  const std::string place = fmt::format("node {}", object.at(node).number());
  return name == nullptr ? place : fmt::format("{} {}", place, object.at(name).text());
}

bool has_instance(const BtfType& type) {
  return kPathsOfType.contains(type.name()) ||
         std::ranges::any_of(type.members(), [](const Member& member) {
           return kPathsOfType.contains(member.type.name());
         });
}

}  // namespace lockblame::bpf
