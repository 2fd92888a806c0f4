// Rings that pass entries to the agent. A writer overwrites the oldest entry and never waits. Each
// entry starts with its ticket, which is a sequence number. The agent reads the ticket before and
// after it copies an entry, and so notices if the entry was overwritten meanwhile.
#pragma once

#include "bpf/probes/arch/arch.bpf.h"
#include "bpf/probes/ledger/tables.h"

struct lb_tickets tickets;

static __always_inline __u32 next_ticket(__u32* issued) {
  return fenced_add(*issued, 1) + 1;
}

// Gives the ring's entry for this sequence number (`ticket`), and hides it from the agent until
// publish_entry(). `mask` is the ring's size less 1.
static __always_inline void* open_entry(void* ring, __u32 mask, __u32 ticket) {
  __u32* entry = entry_of(ring, ticket & mask);
  if (!entry) return 0;
  SHARED(*entry) = 0;
  order_stores();
  return entry;
}

static __always_inline void publish_entry(void* entry, __u32 ticket) {
  store_release(*(__u32*)entry, ticket);
}
