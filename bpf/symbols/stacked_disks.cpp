#include "bpf/symbols/stacked_disks.h"

#include <set>

namespace lockblame::bpf {
namespace {

constexpr int kDeepestStack = 8;
constexpr std::size_t kMostLowerDevices = 16;

// A stacked device, such as a logical volume, has one bd_holder_disk entry for each device beneath
// it. This gives the disk of that lower device. On Linux 6.1 the entry points straight at the
// device. On later kernels it points at the device's `holders` folder in sysfs, whose parent is the
// device.
Address lower_disk_in(const Places& places, const Object& entry) {
  if (const Object device = entry.at("bdev")) return device.at("bd_disk.bdi").number();
  return places.containing("block_device", "bd_device.kobj", entry.at("holder_dir.parent").number())
      .at("bd_disk.bdi")
      .number();
}

Address base_of(const Places& places, Address disk, int depth) {
  const Address device = places.as("backing_dev_info", disk).at("owner").number();
  const Object list =
      places.containing("block_device", "bd_device", device).at("bd_disk.slave_bdevs");
  std::set<Address> bases;
  Address node = list.at("next").number();
  for (std::size_t i = 0; node != 0 && node != list.address(); ++i) {
    if (i == kMostLowerDevices || depth == kDeepestStack) return disk;
    const Object entry = places.containing("bd_holder_disk", "list", node);
    bases.insert(base_of(places, lower_disk_in(places, entry), depth + 1));
    node = entry.at("list.next").number();
  }
  return bases.size() == 1 && *bases.begin() != 0 ? *bases.begin() : disk;
}

}  // namespace

Address base_disk_of(const Places& places, Address disk) {
  return base_of(places, disk, 0);
}

}  // namespace lockblame::bpf
