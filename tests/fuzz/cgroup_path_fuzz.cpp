// Every cgroup path must get a name. A container can create cgroups with any name below its own, so
// such a path must always be traced back to that container, and never pass for another workload.
#include <cstdint>
#include <cstdlib>

#include "cgroup/mount.h"
#include "cgroup/namer.h"
#include "cgroup/relation.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lockblame::cgroup;
  const std::string text(data, data + size);
  if (identify_path(tree_path("/sys/fs/cgroup", text)).name.empty()) std::abort();

  const Identity tenant = identify_path("/docker/" + std::string(64, 'a'));
  const Identity below = identify_path(tenant.cgroup_path + '/' + text);
  const Identity& owner = below.maker ? *below.maker : below;
  if (owner.container_id != tenant.container_id || !owner.pod_uid.empty()) std::abort();
  if (!below.name.starts_with(tenant.name) || !below.container_name.empty()) std::abort();
  if (relation(below, identify_path("/docker/" + std::string(64, 'b'))) !=
      lockblame::event::Relation::kNeighbour)
    std::abort();
  return 0;
}
