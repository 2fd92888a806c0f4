// Finds a lock's class: the slab cache of the object that contains the lock, and the lock's offset
// in that object. The agent turns the class into a name, such as inode.i_rwsem.
#pragma once

#include "bpf/probes/arch/arch.bpf.h"
#include "bpf/probes/sources/tables.h"

// How long the slab cache and offset that were found for a lock's address are reused without a new
// look-up. They could be wrong only if the slab were freed, were given to another cache, and had a
// contended lock at the same address, and this is too short a time for all that.
#define CLASS_LIFE (1 * MS)

static __always_inline __u64 page_of(__u64 address) {
  return layout.page_origin + (address >> PAGE_SHIFT) * bpf_core_type_size(struct page);
}

static __always_inline __u64 slab_cache_of(__u64 address, __u64 head) {
  if (config.slab_kfunc) return (__u64)bpf_get_kmem_cache(address);
  return is_slab(head) ? load_word(head + bpf_core_field_offset(struct slab, slab_cache)) : 0;
}

// The cache's index in layout.typed_caches, where the agent lists the caches that hold one known
// type. Gives -1 if the cache is not listed.
VERIFIED_ONCE int typed_cache_index(__u64 cache) {
  for (__u32 attempt = 0; cache && attempt < LB_TYPED_CACHE_TRIES; attempt++) {
    __u32 index = bounded(lb_typed_cache_slot(cache, attempt), LB_TYPED_CACHES);
    if (layout.typed_caches[index].cache == cache) return (int)index;
  }
  return -1;
}

static __always_inline void find_place(struct lb_wait* wait) {
  const __u64 page_size = bpf_core_type_size(struct page);
  __u64 lock = wait->lock;
  wait->cache = 0;
  wait->offset = LB_NO_OFFSET;
  if (lock - layout.linear_start >= layout.linear_size) {
    if (lock - page_of(layout.linear_start) < (layout.linear_size >> PAGE_SHIFT) * page_size) {
      wait->cache = LB_PAGE_CACHE;
      wait->offset = (lock - layout.page_origin) % page_size;
    } else if (config.slab_kfunc && !layout.linear_size) {
      SHARED(wait->cache) = (__u64)bpf_get_kmem_cache(lock);
    }
    return;
  }
  __u64 page = page_of(lock);
  __u64 head = lb_head_page(page, head_link(page));
  // The BPF verifier sees the kfunc's result as a pointer, even after a cast. Storing it in a table
  // and loading it again makes it an integer.
  SHARED(wait->cache) = slab_cache_of(lock, head);
  __u64 cache = SHARED(wait->cache);
  if (!cache) return;
  __u32 in_slab =
      ((__u32)((page - head) / page_size) << PAGE_SHIFT) + (lock & ((1 << PAGE_SHIFT) - 1));
  __u32 stride = LOAD(struct kmem_cache, cache, size);
  if (stride) wait->offset = (in_slab - LOAD(struct kmem_cache, cache, red_left_pad)) % stride;
}

VERIFIED_ONCE int classify(struct lb_wait* wait) {
  if (!wait) return 0;
  find_place(wait);
  barrier();
  wait->classed = wait->cache == LB_PAGE_CACHE || typed_cache_index(wait->cache) >= 0;
  wait->classified_lock = wait->lock;
  wait->classified_at = wait->start;
  return 0;
}

// Fills in the lock's slab cache and offset. `wait` is reused from one wait to the next, so the
// look-up is skipped if it still has the result for the same address from within CLASS_LIFE.
static __always_inline void ensure_classified(struct lb_wait* wait) {
  if (wait->classified_lock != wait->lock || wait->start - wait->classified_at > CLASS_LIFE) {
    classify(wait);
  }
}

static __always_inline const void* file_name(struct inode* inode) {
  struct hlist_node* alias = BPF_CORE_READ(inode, i_dentry.first);
  if (!alias) return 0;
  struct dentry* dentry = dentry_of_alias(alias);
  return BPF_CORE_READ(dentry, d_name.name);
}

static __always_inline bool belongs_to(struct task_struct* task, void* object) {
  return object == BPF_CORE_READ(task, sighand) || object == BPF_CORE_READ(task, signal) ||
         object == BPF_CORE_READ(task, files) || object == BPF_CORE_READ(task, fs);
}

static __always_inline const void* instance_name(__u32 recipe, void* object,
                                                 struct task_struct* waiter) {
  struct mm_struct* mm = object;
  switch (recipe) {
    case LB_OF_INODE:
      return file_name(object);
    case LB_OF_DENTRY:
      return BPF_CORE_READ((struct dentry*)object, d_name.name);
    case LB_OF_MM:
      return bpf_core_field_exists(mm->owner) ? process_name(BPF_CORE_READ(mm, owner)) : 0;
    case LB_OF_TASK:
      return process_name(object);
    default:
      return waiter && belongs_to(waiter, object) ? process_name(waiter) : 0;
  }
}

// Names the file or process that the lock belongs to. The object cannot be freed meanwhile, since
// the waiter is using it.
VERIFIED_ONCE int read_instance(struct lb_row* row, const struct lb_wait* wait) {
  if (!row || !wait) return 0;
  row->address = wait->lock;
  row->instance[0] = 0;
  if (wait->offset == LB_NO_OFFSET) return 0;
  __u64 object = wait->lock - wait->offset;
  __u32 recipe = LB_OF_WAITER;
  int index = typed_cache_index(wait->cache);
  if (index >= 0) {
    struct lb_typed_cache* typed = &layout.typed_caches[bounded(index, LB_TYPED_CACHES)];
    recipe = typed->recipe;
    object += typed->recipe_offset;
  }
  const void* name = instance_name(recipe, (void*)object, (void*)wait->self.task);
  if (name) bpf_probe_read_kernel_str(row->instance, sizeof row->instance, name);
  return 0;
}

// Builds the key of the row that the wait is added to. If the lock's slab cache holds one known
// type (`classed`), the key has only the cache and offset, so the same lock in a million inodes
// makes one row. For any other lock, or with config.split_instance, the key has the lock's address
// too.
static __always_inline void fill_key(struct lb_row_key* key, const struct lb_wait* wait) {
  *key = (struct lb_row_key){
      .waiter = wait->self.cgroup,
      .family = wait->cache,
      .object = wait->classed && !config.split_instance ? 0 : wait->lock,
      .part = wait->offset,
      .split = config.split_caller ? wait->callers : 0,
      .kind = wait->flags,
      .context = wait->context,
      .kernel_waiter = wait->self.kernel && wait->context == LB_IN_TASK,
  };
  if (config.split_thread && wait->context == LB_IN_TASK) key->split += wait->self.tid;
}
