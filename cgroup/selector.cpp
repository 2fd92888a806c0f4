#include "cgroup/selector.h"

#include <fnmatch.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

namespace lockblame::cgroup {
namespace {

// A container can be chosen by a prefix of its id that has at least this many digits. Without this
// limit, a name such as "db" would also choose the one container in 256 whose id starts with those
// digits.
constexpr std::size_t kShortestIdPrefix = 4;

const Identity& vouched(const Identity& identity) {
  return identity.maker ? *identity.maker : identity;
}

bool fits_id(std::string_view prefix, const std::string& id) {
  if (prefix == "*") return !id.empty();
  if (prefix.ends_with('*')) prefix.remove_suffix(1);
  return prefix.size() >= kShortestIdPrefix && id.starts_with(prefix);
}

bool fits_container(const std::string& glob, const Identity& identity) {
  // A glob with a slash is also tried on the workload's full name. That is
  // "namespace/pod/container" in Kubernetes, and "outer/container" for a container nested in
  // another workload (its `maker`).
  const bool qualified = identity.maker || !identity.k8s_container.empty();
  if (qualified && glob.find('/') != std::string::npos && fits(glob, identity.name)) return true;
  const Identity& host = vouched(identity);
  // containerd accepts any word as an id, which then serves as the name too. Such an id is not
  // matched by prefix, because "shop" must not choose "shop-2".
  const bool id_is_name = host.container_id == host.container_name;
  return fits(glob, host.container_name) || fits(glob, host.k8s_container) ||
         (!id_is_name && fits_id(glob, host.container_id));
}

bool fits_pod(const std::string& glob, const Identity& identity) {
  const Identity& host = vouched(identity);
  if (glob.find('/') == std::string::npos) return fits(glob, host.pod_name);
  return !host.pod_name.empty() && fits(glob, host.k8s_namespace + '/' + host.pod_name);
}

bool fits_pod_uid(const std::string& glob, const Identity& identity) {
  return fits(glob, vouched(identity).pod_uid);
}

bool fits_namespace(const std::string& glob, const Identity& identity) {
  return fits(glob, vouched(identity).k8s_namespace);
}

// A pod's owner, such as a Deployment, can be given as "web", with its namespace as "shop/web", or
// with its kind as "deployment/web", which is kubectl's form.
bool fits_owner(const std::string& glob, const Identity& identity) {
  const Identity& host = vouched(identity);
  const auto fits_behind = [&](const std::string& first) {
    return glob.find('/') != std::string::npos && fits(glob, first + '/' + host.owner_name);
  };
  return !host.owner_name.empty() &&
         (fits(glob, host.owner_name) || fits_behind(host.k8s_namespace) ||
          fits_behind(host.owner_kind) || fits_behind(boost::to_lower_copy(host.owner_kind)));
}

// As for systemctl, "backup" means backup.service.
bool fits_unit(const std::string& glob, const Identity& identity) {
  const std::string& unit = vouched(identity).unit;
  return fits(glob, unit) || fits(glob + ".service", unit);
}

}  // namespace

bool fits(const std::string& glob, const std::string& text) {
  return glob == text || (!text.empty() && fnmatch(glob.c_str(), text.c_str(), FNM_NOESCAPE) == 0);
}

Selector::Selector(const NameGlobs& fields)
    : rules_{{"container", fits_container, fields.containers},
             {"pod", fits_pod, fields.pods},
             {"pod-uid", fits_pod_uid, fields.pod_uids},
             {"namespace", fits_namespace, fields.namespaces},
             {"unit", fits_unit, fields.units},
             {"owner", fits_owner, fields.owners}} {
  std::erase_if(rules_, [](const Rule& rule) {
    return rule.globs.include.empty() && rule.globs.exclude.empty();
  });
}

bool Selector::matches(const Identity& identity) const {
  return std::ranges::all_of(rules_, [&](const Rule& rule) {
    const auto fit = [&](const std::string& glob) { return rule.fits(glob, identity); };
    return (rule.globs.include.empty() || std::ranges::any_of(rule.globs.include, fit)) &&
           std::ranges::none_of(rule.globs.exclude, fit);
  });
}

std::vector<std::string> Selector::unmatched(
    std::span<const std::shared_ptr<const Identity>> known) const {
  std::vector<std::string> idle;
  for (const Rule& rule : rules_) {
    const auto check = [&](const std::string& dashes, const std::string& glob) {
      if (std::ranges::none_of(known, [&](const auto& one) { return rule.fits(glob, *one); })) {
        idle.push_back(dashes + rule.option + ' ' + glob);
      }
    };
    for (const std::string& glob : rule.globs.include) check("--", glob);
    for (const std::string& glob : rule.globs.exclude) check("--exclude-", glob);
  }
  return idle;
}

std::vector<std::string> selectors_of(const Identity& identity) {
  const Identity& host = vouched(identity);
  std::vector<std::string> options;
  for (const auto& [option, name] : {std::pair("--container ", &host.container_name),
                                     {"--container ", &host.k8s_container},
                                     {"--pod ", &host.pod_name},
                                     {"--pod-uid ", &host.pod_uid},
                                     {"--namespace ", &host.k8s_namespace},
                                     {"--unit ", &host.unit},
                                     {"--owner ", &host.owner_name}}) {
    if (!name->empty()) options.push_back(option + *name);
  }
  return options;
}

}  // namespace lockblame::cgroup
