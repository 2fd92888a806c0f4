#include "bpf/symbols/place.h"

namespace lockblame::bpf {

Object Places::as(std::string_view type, Address address) const {
  return {ram_, catalog_.find_struct(type), address};
}

Object Places::containing(std::string_view type, std::string_view path, Address member) const {
  const Address shifted = as(type, member).at(path).address();
  return as(type, shifted == 0 ? 0 : member - (shifted - member));
}

Place Places::of_disk(Address backing_dev_info) const {
  const Object disk = as("backing_dev_info", backing_dev_info);
  if (!disk || disk.at("wb.bdi").number() != backing_dev_info) return {};
  std::string name = disk.at("owner.kobj.name").text();
  return name.empty() ? Place{} : Place{backing_dev_info, std::move(name)};
}

Place Places::of_superblock(Address superblock) const {
  const Object mounted = as("super_block", superblock);
  if (!mounted || mounted.at("s_root.d_sb").number() != superblock) return {};
  Place place = of_disk(mounted.at("s_bdi").number());
  // The file system's name can lie in a module. On arm64, modules are mapped in the same region as
  // devices' registers, so `ram_` refuses to read them. The superblock was checked above, so its
  // pointers can be trusted and read without that guard.
  const Object type(ram_.unguarded(), catalog_.find_struct("file_system_type"),
                    mounted.at("s_type").number());
  place.filesystem = type.at("name").text();
  return place;
}

// A block device's inode belongs to the kernel's internal file system "bdev", which says nothing
// about the disk. For such an inode the disk is found through the block device itself.
Place Places::of_inode(Address inode) const {
  Place place = of_superblock(as("inode", inode).at("i_sb").number());
  if (place.filesystem != "bdev") return place;
  return of_disk(containing("bdev_inode", "vfs_inode", inode).at("bdev.bd_disk.bdi").number());
}

Place Places::of_storage(Address storage) const {
  return storage % 2 == 1 ? of_inode(storage - 1) : of_superblock(storage);
}

std::optional<Place> Places::frozen_by(Address percpu_rwsem) const {
  constexpr std::size_t kLevels = 3;
  const auto type = catalog_.find_struct("percpu_rw_semaphore");
  for (std::size_t level = 0; type && level < kLevels; ++level) {
    const Address first = percpu_rwsem - level * type->size();
    Place place = of_superblock(containing("super_block", "s_writers.rw_sem", first).address());
    if (!place.filesystem.empty()) return place;
  }
  return std::nullopt;
}

}  // namespace lockblame::bpf
