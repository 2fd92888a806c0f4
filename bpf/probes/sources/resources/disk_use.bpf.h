// Counts how much each cgroup reads from each disk and writes to it. A buffered write is counted
// when the program puts the data in the page cache. The data reaches the disk later, sent by a
// kernel thread or by any task that calls sync, so counting it then would charge the wrong cgroup.
#pragma once

#include "bpf/probes/sources/cpus.bpf.h"

#define BIO_OPERATION 0xff
#define BIO_READ 0
#define BIO_WRITE 1
#define BIO_IS_A_CLONE 2

// Adds `amount` to one cgroup's use of `disk`. `owner` is the cgroup to charge if this runs in a
// kernel thread or an interrupt. Otherwise the running task's cgroup is charged.
VERIFIED_ONCE int count_disk_use(__u32 access, __u64 disk, __u64 amount, __u64 owner) {
  struct lb_cpu* cpu = this_cpu();
  if (!cpu || !disk) return 0;
  struct lb_meter* meter = &cpu->meters[bounded(LB_METERS_OF_DISKS + access, LB_METERS)];
  start_meter(meter);
  struct task_struct* task = bpf_get_current_task_btf();
  bool by_the_kernel = context_on(cpu) != LB_IN_TASK || (task->flags & PF_KTHREAD);
  __u64 cgroup = by_the_kernel ? owner : cgroup_of(task);
  struct lb_disk_use* table = cpu->sleeps.disk_uses[bounded(access, LB_DISK_ACCESSES)];
  __u32 first = mix(mix(0, disk), cgroup) >> 40;
  for (__u32 i = 0; i < LB_DISK_USER_TRIES; i++) {
    struct lb_disk_use* entry = &table[bounded((first + i) % LB_DISK_USERS, LB_DISK_USERS)];
    if (!SHARED(entry->amount)) {
      entry->disk = disk;
      entry->cgroup = cgroup;
      entry->tid = by_the_kernel ? 0 : task->pid;
    }
    if (entry->disk != disk || entry->cgroup != cgroup) continue;
    order_stores();
    shared_add(entry->amount, amount);
    break;
  }
  return stop_meter(meter);
}

SEC("tp_btf/writeback_dirty_folio")
int BPF_PROG(lb_dirty, struct folio* folio, struct address_space* mapping) {
  if (!mapping) return 0;
  __u64 bytes = 1ULL << (PAGE_SHIFT + order_of_folio(plain_number(folio)) % 32);
  return count_disk_use(LB_BUFFERED_WRITE, (__u64)BPF_CORE_READ(mapping, host, i_sb, s_bdi), bytes,
                        0);
}

// The cgroup that the block layer charges for the request, or 0 for the root cgroup.
static __always_inline __u64 owner_of(struct bio* bio) {
  if (!bpf_core_field_exists(bio->bi_blkg)) return 0;
  __u64 cgroup = bio->bi_blkg->blkcg->css.cgroup->kn->id;
  return cgroup == LB_ROOT_CGROUP || bio->bi_blkg->blkcg->css.cgroup->root->hierarchy_id ? 0
                                                                                         : cgroup;
}

// Counts reads and direct writes. Only direct writes and journal writes have the flag REQ_IDLE, and
// journal writes are told apart by REQ_META. Cloned requests are skipped: a stacked device passes
// them down, and the original was counted at that device.
SEC("tp_btf/block_bio_queue")
int BPF_PROG(lb_bio, struct bio* bio) {
  __u32 idle = 1U << bpf_core_enum_value(enum req_flag_bits, __REQ_IDLE);
  __u32 meta = 1U << bpf_core_enum_value(enum req_flag_bits, __REQ_META);
  bool is_read = (bio->bi_opf & BIO_OPERATION) == BIO_READ;
  bool is_direct_write = (bio->bi_opf & (BIO_OPERATION | idle | meta)) == (BIO_WRITE | idle);
  if ((!is_read && !is_direct_write) || (bio->bi_flags & BIO_IS_A_CLONE)) return 0;
  // A request that io.max has held back is submitted later by a kernel thread. The running task
  // then says nothing about whose request it is, so the cgroup is taken from the bio.
  __u64 owner = 0;
  if (bpf_get_current_task_btf()->flags & PF_KTHREAD) {
    owner = owner_of(bio);
    if (!owner) return 0;
  }
  return count_disk_use(is_read ? LB_DISK_READ : LB_DIRECT_WRITE,
                        (__u64)BPF_CORE_READ(bio, bi_bdev, bd_disk, bdi),
                        bio->bi_iter.bi_size + (is_read ? LB_ONE_READ : 0), owner);
}
