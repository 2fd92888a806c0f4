#include "bpf/symbols/served_mounts.h"

#include <algorithm>

#include "bpf/symbols/awaited.h"
#include "bpf/symbols/paths.h"

namespace lockblame::bpf {
namespace {

using event::CauseKind;

// The superblock of a mount, or 0 if the address is not that of a vfsmount.
Address superblock_of_mount(const Places& places, Address address) {
  const Object mount = places.as("vfsmount", address);
  const Address superblock = mount.at("mnt_sb").number();
  return mount.at("mnt_root.d_sb").number() == superblock ? superblock : 0;
}

bool is_served_as(const Places& places, Address mount, CauseKind kind) {
  const Address superblock = superblock_of_mount(places, mount);
  return superblock != 0 && server_cause_of(places.of_superblock(superblock).filesystem) == kind;
}

// A system call that was given a path has the mount's address on its stack, and a page fault has
// the address of the open file. So each word is tried as a mount, and as a file that leads to one.
Address mount_on_stack(const Places& places, const StackWords& stack, CauseKind kind) {
  constexpr std::size_t kMostTried = 96;
  const Address mount_in_file =
      places.as("file", stack.task).at("f_path.mnt").address() - stack.task;
  Address found = 0;
  for (const Address word : pointers_in(stack, kMostTried)) {
    for (const Address mount : {word, places.ram().number(word + mount_in_file)}) {
      if (mount == found || !is_served_as(places, mount, kind)) continue;
      if (found == 0) found = mount;
      if (superblock_of_mount(places, found) != superblock_of_mount(places, mount)) return 0;
    }
  }
  return found;
}

}  // namespace

CauseKind server_cause_of(std::string_view filesystem) {
  if (filesystem.starts_with("fuse") || filesystem == "virtiofs") return CauseKind::kFuse;
  if (filesystem == "nfs" || filesystem == "nfs4") return CauseKind::kNfs;
  const bool has_a_server =
      filesystem == "ceph" || filesystem == "cifs" || filesystem == "smb3" || filesystem == "9p";
  return has_a_server ? CauseKind::kFileServer : CauseKind::kNone;
}

// Ceph's sources are "MONITORS:/PATH" or "USER@CLUSTER.FILESYSTEM=/PATH". A 9p source is only a
// name, which is returned whole.
std::string server_in_source(std::string_view source) {
  if (source.starts_with("//")) return std::string(source.substr(2, source.find('/', 2) - 2));
  return std::string(source.substr(0, std::min(source.find(":/"), source.find("=/"))));
}

std::optional<ServedMount> awaited_mount(const Places& places, const StackWords& stack,
                                         std::span<const Address> certain, CauseKind kind) {
  const auto known =
      std::ranges::find_if(certain, [&](Address each) { return is_served_as(places, each, kind); });
  const Address mount = known != certain.end() ? *known : mount_on_stack(places, stack, kind);
  if (mount == 0) return std::nullopt;
  const Address superblock = superblock_of_mount(places, mount);
  ServedMount found{mount, places.of_superblock(superblock).filesystem,
                    path_of_mount(places, mount, root_of(places, stack.task))};
  if (kind == CauseKind::kFuse) {
    found.fuse_connection = fuse_connection_of(places, superblock);
  } else {
    found.server =
        server_in_source(places.containing("mount", "mnt", mount).at("mnt_devname").text());
  }
  return found;
}

}  // namespace lockblame::bpf
