#include "output/view/page/holder_aliases.h"

namespace lockblame::view {

void HolderAliases::add(const event::Party& holder) {
  if (!seen_.insert(key_of(holder.workload)).second) return;
  const std::string name = analysis::name_of(holder).text;
  for (std::string& alias : analysis::other_names_of(holder.workload)) {
    if (!alias.empty() && alias != name) names_and_aliases_.emplace(name, std::move(alias));
  }
}

void HolderAliases::write(PageData& data) const {
  nlohmann::json& pairs = data.fields["holderAliases"] = nlohmann::json::array();
  for (const auto& [name, alias] : names_and_aliases_) {
    if (data.texts.contains(name) && data.texts.contains(alias))
      pairs.push_back({data.texts.id_of(name), data.texts.id_of(alias)});
  }
}

}  // namespace lockblame::view
