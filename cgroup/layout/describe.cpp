#include "cgroup/layout/marks.h"
#include "cgroup/layout/placement.h"
#include "cgroup/layout/words.h"

namespace lockblame::cgroup {
namespace {

constexpr std::size_t kShortIdDigits = 12;

std::string own_name(const Identity& workload, const std::string& otherwise) {
  if (!workload.k8s_namespace.empty() && !workload.pod_name.empty()) {
    std::string pod = workload.k8s_namespace + '/' + workload.pod_name;
    if (!workload.k8s_container.empty()) return pod + '/' + workload.k8s_container;
    if (workload.role == Role::kPod || workload.role == Role::kSandbox) return pod;
  }
  // Nomad's task names repeat across jobs and allocations, so the allocation's id is added. It is
  // cut to eight digits, as in Nomad's own tools.
  if (workload.runtime == "nomad")
    return workload.container_name + '-' + workload.container_id.substr(0, 8);
  if (!workload.container_name.empty()) return workload.container_name;
  const std::string& id = workload.container_id;
  if (!id.empty()) return is_container_id(id) ? id.substr(0, kShortIdDigits) : id;
  return workload.unit.empty() ? otherwise : workload.unit;
}

// Any user can give their own unit or container the name of a host's unit, such as
// "backup.service". To keep the two apart, such a name gets the user's systemd manager as a prefix,
// as in "user@1000.service/backup.service".
std::string told_from_host_units(std::string name, std::optional<std::uint32_t> user) {
  if (!user || !unit_mark(name)) return name;
  const std::string manager = "user@" + std::to_string(*user) + ".service";
  return name == manager ? name : manager + '/' + name;
}

// Describes a workload, `made`, that the workload `maker` created inside its own cgroup, as with
// Docker inside a container. `made` keeps its ids, so that a user can look it up inside the maker.
// But the maker chose `made`'s names, and could imitate another workload with them. So `made` gets
// the maker's name as a prefix, loses its container name, and takes the maker's unit and labels.
Identity made_by(Identity maker, Identity made) {
  made.unit.clear();
  made.name = maker.name + '/' + own_name(made, std::string(word(made.role)));
  made.container_name.clear();
  made.unit = maker.unit;
  made.labels = maker.labels;
  made.outer_id = maker.container_id.empty() ? maker.container_name : maker.container_id;
  if (made.pod_key == maker.pod_key) {
    made.k8s_namespace = maker.k8s_namespace;
    made.pod_name = maker.pod_name;
    made.owner_kind = maker.owner_kind;
    made.owner_name = maker.owner_name;
  }
  made.maker = maker.maker ? maker.maker : std::make_shared<const Identity>(std::move(maker));
  return made;
}

}  // namespace

Identity describe(Placement placement) {
  Identity identity = std::move(placement.workload);
  identity.name = told_from_host_units(own_name(identity, placement.path), placement.user);
  if (placement.delegate) {
    placement.delegate->name = told_from_host_units(placement.delegate->unit, placement.user);
    identity = made_by(std::move(*placement.delegate), std::move(identity));
  }
  if (placement.inner) identity = made_by(std::move(identity), std::move(*placement.inner));
  identity.cgroup_path = std::move(placement.path);
  return identity;
}

}  // namespace lockblame::cgroup
