#include "cgroup/identity.h"
