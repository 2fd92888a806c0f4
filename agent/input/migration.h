#pragma once

#include "output/event/event.h"

namespace lockblame::agent {

// Events written by release 0.1 name a user's systemd unit like a system unit, as in
// "backup.service". This function gives such units their current names, as in
// "user@1000.service/backup.service".
void rename_user_units(event::Event& event);

}  // namespace lockblame::agent
