// Reads the kernel's structs for pages, slabs and dentries, whose layouts differ between versions.
#pragma once

#include "bpf/probes/kernel/access.bpf.h"

struct page___with_head {
  unsigned long compound_head;
} __attribute__((preserve_access_index));

struct dentry___with_d_u {
  union {
    struct hlist_node d_alias;
  } d_u;
} __attribute__((preserve_access_index));

// Reads the word that links a tail page of a compound page to its head page. The word is odd only
// in a tail page. lb_head_page() decodes it.
static __always_inline __u64 head_link(__u64 page) {
  return load_word(page + (bpf_core_field_exists(((struct page*)0)->compound_info)
                               ? bpf_core_field_offset(struct page, compound_info)
                               : bpf_core_field_offset(struct page___with_head, compound_head)));
}

// Whether the page belongs to a slab. The kernel marks that with a page flag until Linux 6.9, and
// with a page type from 6.12. On the versions in between, this is always false.
static __always_inline bool is_slab(__u64 page) {
  if (bpf_core_enum_value_exists(enum pageflags, PG_slab)) {
    return load_word(page) >> bpf_core_enum_value(enum pageflags, PG_slab) & 1;
  }
  __u32 type = LOAD(struct page, page, page_type);
  if (bpf_core_enum_value_exists(enum pagetype, PGTY_slab)) {
    return type >> 24 == bpf_core_enum_value(enum pagetype, PGTY_slab);
  }
  return false;
}

static __always_inline struct dentry* dentry_of_alias(struct hlist_node* alias) {
  if (bpf_core_field_exists(((struct dentry*)0)->d_alias)) {
    return (void*)alias - bpf_core_field_offset(struct dentry, d_alias);
  }
  return (void*)alias - bpf_core_field_offset(struct dentry___with_d_u, d_u.d_alias);
}

struct folio___with_order {
  unsigned char _folio_order;
} __attribute__((preserve_access_index));

// The folio's order: a folio of order n has 2^n pages.
static __always_inline __u32 order_of_folio(__u64 folio) {
  if (!(load_word(folio) >> bpf_core_enum_value(enum pageflags, PG_head) & 1)) return 0;
  struct folio___with_order* older = (void*)folio;
  if (bpf_core_field_exists(older->_folio_order)) return BPF_CORE_READ(older, _folio_order);
  if (!bpf_core_field_exists(((struct folio*)0)->_flags_1)) return 0;
  return load_word(folio + bpf_core_field_offset(struct folio, _flags_1)) & 0xff;
}
