#pragma once

#include "bpf/symbols/place.h"

namespace lockblame::bpf {

// The disk that does the work of this one. For a logical volume or an encrypted device that is the
// disk beneath it. A device that spreads its work over several disks, such as a RAID array, is its
// own base, since nothing says which of them a request goes to. Each is given by its
// backing_dev_info.
Address base_disk_of(const Places& places, Address disk);

}  // namespace lockblame::bpf
