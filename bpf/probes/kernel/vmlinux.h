// The kernel types that the probes read, with only the fields that they use. libbpf finds each
// field's real offset when it loads the probes. If a struct has another layout on some kernels,
// that variant is declared next to the code that reads it.
#pragma once

typedef unsigned char __u8;
typedef unsigned short __u16;
typedef unsigned int __u32;
typedef unsigned long long __u64;
typedef int __s32;
typedef long long __s64;
typedef __u16 __be16;
typedef __u32 __be32;
typedef __u32 __wsum;
#ifndef __cplusplus
typedef _Bool bool;
enum { false, true };
#endif

enum { BPF_MAP_TYPE_ARRAY = 2, BPF_F_MMAPABLE = 1024 };

#ifdef __bpf__
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)
#endif

typedef struct {
  int counter;
} atomic_t;

typedef struct {
  long counter;
} atomic_long_t;

struct list_head {
  struct list_head* next;
};

struct hlist_node {
  struct hlist_node* next;
};

struct hlist_head {
  struct hlist_node* first;
};

struct kernfs_node {
  const char* name;
  __u64 id;
};

struct cgroup_root {
  int hierarchy_id;
};

struct cgroup_subsys_state {
  struct cgroup* cgroup;
  struct cgroup_subsys_state* parent;
};

struct cgroup {
  struct cgroup_subsys_state self;
  struct kernfs_node* kn;
  struct cgroup_root* root;
};

struct css_set {
  struct cgroup_subsys_state* subsys[1];
  struct cgroup* dfl_cgrp;
};

struct page_counter {
  atomic_long_t usage;
  unsigned long high;
  unsigned long max;
};

struct memcg_vmstats {
  long state[1];
};

struct memcg_vmstats_percpu {
  long state[1];
};

struct mem_cgroup {
  struct cgroup_subsys_state css;
  struct page_counter memory;
  struct page_counter swap;
  struct memcg_vmstats* vmstats;
  struct memcg_vmstats_percpu* vmstats_percpu;
  atomic_long_t memory_events_local[1];
};

struct reclaim_state {
  int unused;
};

struct scan_control {
  struct mem_cgroup* target_mem_cgroup;
  struct reclaim_state reclaim_state;
};

struct cfs_bandwidth {
  __s64 period;
  __u64 quota;
  struct list_head throttled_cfs_rq;
};

struct task_group {
  struct cgroup_subsys_state css;
  unsigned long shares;
  struct list_head list;
  struct task_group* parent;
  struct cfs_bandwidth cfs_bandwidth;
};

struct rq {
  int cpu;
  struct task_struct* curr;
  __u64 clock;
  __u64 clock_task;
  __u64 prev_steal_time;
  struct list_head cfs_tasks;
};

struct cfs_rq {
  struct rq* rq;
  struct task_group* tg;
  int throttled;
  int throttle_count;
  struct list_head throttled_list;
  struct list_head throttled_limbo_list;
};

struct load_weight {
  unsigned long weight;
};

struct sched_entity {
  struct list_head group_node;
  struct sched_entity* parent;
  struct cfs_rq* cfs_rq;
  __u64 exec_start;
  __u64 sum_exec_runtime;
  __u64 prev_sum_exec_runtime;
  unsigned char sched_delayed;
};

struct signal_struct {
  int nr_threads;
};

struct task_io_accounting {
  __u64 rchar;
  __u64 wchar;
  __u64 syscr;
  __u64 syscw;
  __u64 read_bytes;
  __u64 write_bytes;
};

struct sched_info {
  unsigned long long run_delay;
  unsigned long long last_arrival;
};

struct raw_spinlock {
  int unused;
};

typedef struct {
  unsigned long sig[1];
} sigset_of_kernel;

struct sigpending {
  sigset_of_kernel signal;
};

struct task_struct {
  unsigned int __state;
  unsigned int flags;
  int on_cpu;
  int on_rq;
  int wake_cpu;
  int exit_state;
  int pid;
  int tgid;
  int softirq_disable_cnt;
  int nr_cpus_allowed;
  bool throttled;
  struct list_head throttle_node;
  unsigned int in_iowait : 1;
  unsigned int in_memstall : 1;
  unsigned long jobctl;
  unsigned long nvcsw;
  unsigned long nivcsw;
  unsigned long min_flt;
  unsigned long maj_flt;
  __u64 utime;
  __u64 start_time;
  char comm[16];
  struct sched_entity se;
  struct sched_info sched_info;
  struct raw_spinlock pi_lock;
  struct task_struct* group_leader;
  struct pid* thread_pid;
  struct hlist_node pid_links[1];
  struct task_io_accounting ioac;
  void* stack;
  void* worker_private;
  struct css_set* cgroups;
  struct reclaim_state* reclaim_state;
  struct mm_struct* mm;
  struct nameidata* nameidata;
  struct files_struct* files;
  struct fs_struct* fs;
  struct sighand_struct* sighand;
  struct signal_struct* signal;
  struct sigpending pending;
};

struct xa_node {
  unsigned char shift;
  void* slots[64];
};

struct xarray {
  void* xa_head;
};

struct idr {
  struct xarray idr_rt;
};

struct pid_namespace {
  struct idr idr;
};

struct upid {
  struct pid_namespace* ns;
};

struct pid {
  struct hlist_head tasks[1];
  struct upid numbers[1];
};

struct qstr {
  const unsigned char* name;
  __u64 hash_len;
};

struct dentry {
  struct qstr d_name;
  struct dentry* d_parent;
  struct inode* d_inode;
  struct hlist_node d_alias;
};

struct page {
  unsigned long compound_info;
  unsigned int page_type;
};

struct folio {
  unsigned long _flags_1;
};

struct kmem_cache {
  unsigned int size;
  unsigned int red_left_pad;
};

struct slab {
  struct kmem_cache* slab_cache;
};

struct optimistic_spin_queue {
  atomic_t tail;
};

struct mutex {
  atomic_long_t owner;
  struct optimistic_spin_queue osq;
};

struct rw_semaphore {
  atomic_long_t count;
  atomic_long_t owner;
};

struct mm_struct {
  struct task_struct* owner;
  struct rw_semaphore mmap_lock;
};

struct inode {
  unsigned short i_mode;
  __u32 i_rdev;
  struct super_block* i_sb;
  struct hlist_head i_dentry;
  struct rw_semaphore i_rwsem;
};

struct path {
  struct dentry* dentry;
  struct vfsmount* mnt;
};

struct nameidata {
  struct path path;
  struct qstr last;
};

struct address_space {
  struct inode* host;
};

struct file {
  struct inode* f_inode;
  struct address_space* f_mapping;
  struct path f_path;
  unsigned int f_mode;
  void* private_data;
};

struct file_lock_core {
  void* flc_owner;
  unsigned int flc_flags;
  unsigned char flc_type;
  struct file* flc_file;
};

struct file_lock {
  struct file_lock_core c;
  __s64 fl_start;
  __s64 fl_end;
};

struct sock_common {
  __be16 skc_dport;
  __u16 skc_num;
  unsigned short skc_family;
};

struct refcount_struct {
  atomic_t refs;
};

struct sock {
  struct sock_common __sk_common;
  struct refcount_struct sk_wmem_alloc;
  int sk_wmem_queued;
  __u16 sk_protocol;
};

struct socket {
  struct sock* sk;
};

struct fdtable {
  unsigned int max_fds;
  struct file** fd;
};

struct files_struct {
  struct fdtable* fdt;
};

struct rt_mutex_base {
  struct task_struct* owner;
};

struct semaphore {
  unsigned int count;
};

struct rcu_sync {
  int gp_state;
};

struct rcuwait {
  struct task_struct* task;
};

struct percpu_rw_semaphore {
  struct rcu_sync rss;
  struct rcuwait writer;
};

struct sb_writers {
  int frozen;
  struct percpu_rw_semaphore rw_sem[3];
};

struct super_block {
  unsigned long s_magic;
  struct backing_dev_info* s_bdi;
  struct rw_semaphore s_umount;
  struct sb_writers s_writers;
};

struct gendisk {
  int major;
  int first_minor;
  struct backing_dev_info* bdi;
};

struct block_device {
  struct gendisk* bd_disk;
};

struct bvec_iter {
  unsigned int bi_size;
};

struct request_queue {
  struct gendisk* disk;
  struct throtl_data* td;
};

struct blkcg {
  struct cgroup_subsys_state css;
  struct hlist_head blkg_list;
};

struct blkcg_gq {
  struct request_queue* q;
  struct hlist_node blkcg_node;
  struct blkcg* blkcg;
  struct blkg_policy_data* pd[1];
};

struct throtl_service_queue {
  struct list_head queued[2];
};

struct throtl_grp {
  struct throtl_data* td;
  struct throtl_service_queue service_queue;
  __u64 bps[2];
  unsigned int iops[2];
};

struct bio {
  struct block_device* bi_bdev;
  struct blkcg_gq* bi_blkg;
  __u32 bi_opf;
  unsigned short bi_flags;
  struct bvec_iter bi_iter;
};

struct bpf_iter_meta {
  struct seq_file* seq;
};

struct bpf_iter__task {
  struct bpf_iter_meta* meta;
  struct task_struct* task;
};

struct bpf_iter__kmem_cache {
  struct bpf_iter_meta* meta;
  struct kmem_cache* s;
};

#ifdef __bpf__
#pragma clang attribute pop
#endif

enum cgroup_subsys_id { memory_cgrp_id, io_cgrp_id };
enum memcg_memory_event { MEMCG_HIGH = 1, MEMCG_MAX };
enum req_flag_bits { __REQ_META = 12, __REQ_IDLE = 16 };
enum pageflags { PG_slab, PG_head };
enum pagetype { PGTY_slab };
