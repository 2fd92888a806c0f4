#pragma once

#include "output/event/event.h"

namespace lockblame::agent {

// Release 0.1 gave a user's own unit the same name as the host's. This gives each such party the
// name that it has now, as in "user@1000.service/backup.service".
void rename_user_units(event::Event& event);

}  // namespace lockblame::agent
