// Who gives each disk its work. Buffered data is counted when it is written to memory, since a
// kernel thread, or anyone who syncs, takes it to the disk later.
#pragma once

#include "bpf/probes/sources/cpus.bpf.h"

#define BIO_OPERATION 0xff
#define BIO_WRITE 1

VERIFIED_ONCE int count_written(__u32 way, __u64 disk, __u64 bytes) {
  struct lb_cpu* cpu = this_cpu();
  if (!cpu || !disk) return 0;
  struct lb_meter* meter = &cpu->meters[bounded(LB_METERS_OF_WRITES + way, LB_METERS)];
  start_meter(meter);
  struct task_struct* task = bpf_get_current_task_btf();
  __u64 cgroup = context_on(cpu) != LB_IN_TASK || (task->flags & PF_KTHREAD) ? 0 : cgroup_of(task);
  struct lb_written* table = cpu->sleeps.written[bounded(way, LB_WAYS_OF_WRITING)];
  __u32 first = mix(mix(0, disk), cgroup) >> 40;
  for (__u32 i = 0; i < LB_WRITER_TRIES; i++) {
    struct lb_written* entry = &table[bounded((first + i) % LB_WRITERS, LB_WRITERS)];
    if (!SHARED(entry->bytes)) {
      entry->disk = disk;
      entry->cgroup = cgroup;
    }
    if (entry->disk != disk || entry->cgroup != cgroup) continue;
    order_stores();
    shared_add(entry->bytes, bytes);
    break;
  }
  return stop_meter(meter);
}

SEC("tp_btf/writeback_dirty_folio")
int BPF_PROG(lb_dirty, struct folio* folio, struct address_space* mapping) {
  if (!mapping) return 0;
  __u64 bytes = 1ULL << (PAGE_SHIFT + order_of_folio(plain_number(folio)) % 32);
  return count_written(LB_BUFFERED, (__u64)BPF_CORE_READ(mapping, host, i_sb, s_bdi), bytes);
}

// Only direct writes have this flag.
SEC("tp_btf/block_bio_queue")
int BPF_PROG(lb_bio, struct bio* bio) {
  __u32 direct = 1U << bpf_core_enum_value(enum req_flag_bits, __REQ_IDLE);
  if ((bio->bi_opf & (BIO_OPERATION | direct)) != (BIO_WRITE | direct)) return 0;
  return count_written(LB_DIRECT, (__u64)BPF_CORE_READ(bio, bi_bdev, bd_disk, bdi),
                       bio->bi_iter.bi_size);
}
