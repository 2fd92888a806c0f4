#pragma once

namespace lockblame::scratch {

// Whether making a file in the temporary folder hangs, as it does while that file system is frozen.
// The first call finds out, which takes two seconds at most.
bool temporary_folder_hangs();

}  // namespace lockblame::scratch
