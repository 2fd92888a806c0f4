#pragma once

#include <string>

#include "output/event/event.h"

namespace lockblame::event {

// The `message` of an event, for people: who waited, how long, on what, held by whom.
std::string describe(const Body& body);

// A party's name in a sentence: "web", "the kernel", "the root cgroup".
std::string name_in_words(const Party& party);

// Names a party's thread, as in "thread 4711 (worker-2)". The id is the one that the host sees.
std::string thread_in_words(const Party& party);

// Describes the waiter's CPU affinity, as in "may run on only 1 CPU, while 3.0 others were idle on
// average".
std::string affinity_in_words(const CpuFacts& cpu);

// The words that go before a root cause's name, such as "the FUSE server of ". They are empty
// unless the root cause is a server or a limit.
std::string role_in_words(const Party& root_cause);

// The party's state as words that can follow "is", such as "throttled" or "waiting for I/O". Empty
// if the state is not known.
std::string state_in_words(const Party& party);

// Says briefly why a wait has no known holder, as in "held by readers". Empty for Reason::kNone.
std::string_view reason_in_words(Reason reason);

// Lists the losses, as in "3 waits and 1 stack". Empty if nothing was lost.
std::string describe(const Losses& lost);

}  // namespace lockblame::event
