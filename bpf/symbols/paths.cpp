#include "bpf/symbols/paths.h"

namespace lockblame::bpf {
namespace {

constexpr int kMostPathSteps = 32;

// A position in the tree of files: the addresses of a vfsmount and of a dentry in it.
struct Spot {
  Address mount = 0;
  Address entry = 0;

  bool operator==(const Spot&) const = default;
};

Spot spot_of(const Object& path) {
  return {path.at("mnt").number(), path.at("dentry").number()};
}

std::string walk_up(const Places& places, Spot at, const Spot& root) {
  std::string path;
  for (int step = 0; step < kMostPathSteps; ++step) {
    if (at == root) return path.empty() ? "/" : path;
    if (at.entry == places.as("vfsmount", at.mount).at("mnt_root").number()) {
      const Object mount = places.containing("mount", "mnt", at.mount);
      at = {mount.at("mnt_parent.mnt").address(), mount.at("mnt_mountpoint").number()};
      continue;
    }
    const Object entry = places.as("dentry", at.entry);
    const std::string name = entry.at("d_name.name").text();
    const bool is_deleted = entry.at("d_hash.pprev").number() == 0;
    if (is_deleted || name.size() != entry.at("d_name.len").number()) return "";
    path.insert(0, '/' + name);
    at.entry = entry.at("d_parent").number();
  }
  return "";
}

// A rename during the walk could give a mixture of two paths. So the path is read twice, and is
// used only if both readings agree.
std::string steady_path(const Places& places, const Spot& from, const Spot& root) {
  const std::string path = walk_up(places, from, root);
  return path == walk_up(places, from, root) ? path : "";
}

}  // namespace

std::string path_of_inode_lock(const Places& places, Address lock) {
  const Object inode = places.containing("inode", "i_rwsem", lock);
  const Address alias = inode.at("i_dentry.first").number();
  Object entry = places.containing("dentry", "d_alias", alias);
  if (!entry) entry = places.containing("dentry", "d_u.d_alias", alias);
  if (!entry || entry.at("d_inode").number() != inode.address()) return "";
  return steady_path(places, {0, entry.address()}, {0, inode.at("i_sb.s_root").number()});
}

// When a program maps a file on overlayfs, the mapping refers to the underlying file, which the
// task's root may not lead to. That file's user_path has the path that the program opened.
std::string path_of_file(const Places& places, Address file, const Object& root) {
  const std::string path =
      steady_path(places, spot_of(places.as("file", file).at("f_path")), spot_of(root));
  const Object opened_as = places.containing("backing_file", "file", file).at("user_path");
  return path.empty() && opened_as ? steady_path(places, spot_of(opened_as), spot_of(root)) : path;
}

std::string path_of_mount(const Places& places, Address mount, const Object& root) {
  const Address top = places.as("vfsmount", mount).at("mnt_root").number();
  return steady_path(places, {mount, top}, spot_of(root));
}

Object root_of(const Places& places, Address task) {
  return places.as("task_struct", task).at("fs.root");
}

}  // namespace lockblame::bpf
