#pragma once

#include "bpf/symbols/place.h"

namespace lockblame::bpf {

// Gives the disk that does the work of `disk`. For a logical volume or an encrypted device, that is
// the disk beneath it. A device that spreads its work over several disks, such as a RAID array, is
// returned itself, since nothing says which of them a request goes to. Both the argument and the
// result are addresses of a backing_dev_info.
Address base_disk_of(const Places& places, Address disk);

}  // namespace lockblame::bpf
