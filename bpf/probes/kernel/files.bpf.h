// A task's open files, and the file systems that they are on.
#pragma once

#include "bpf/probes/kernel/access.bpf.h"

#define FILE_TYPE 0170000
#define REGULAR_FILE 0100000
#define BLOCK_DEVICE 0060000
#define DIRECTORY 0040000
#define CHARACTER_DEVICE 0020000
#define FIFREEZE 0xc0045877
#define DEV_FUSE (10 << 20 | 229)

static __always_inline __u64 file_open_as(__u64 task, __u32 descriptor) {
  __u64 files = POINTER(struct task_struct, task, files);
  if (!files) return 0;  // it is exiting
  __u64 table = POINTER(struct files_struct, files, fdt);
  if (descriptor >= LOAD(struct fdtable, table, max_fds)) return 0;
  return load_word(POINTER(struct fdtable, table, fd) + descriptor * sizeof(void*));
}

static __always_inline __u64 inode_of(__u64 file) {
  return file ? POINTER(struct file, file, f_inode) : 0;
}

static __always_inline __u32 type_of_inode(__u64 inode) {
  return inode ? LOAD(struct inode, inode, i_mode) & FILE_TYPE : 0;
}

// A FUSE server reads its requests from this device, and writes its replies to it.
static __always_inline bool is_dev_fuse(__u64 file) {
  __u64 inode = inode_of(file);
  return type_of_inode(inode) == CHARACTER_DEVICE && LOAD(struct inode, inode, i_rdev) == DEV_FUSE;
}

// Where the file's data is: a super_block, or a block device's inode plus 1. It is 0 for pipes,
// sockets and the like.
static __always_inline __u64 storage_of(__u64 file) {
  __u64 inode = inode_of(file);
  __u32 type = type_of_inode(inode);
  if (type == REGULAR_FILE || type == DIRECTORY) return POINTER(struct inode, inode, i_sb);
  if (type != BLOCK_DEVICE) return 0;
  return POINTER(struct address_space, POINTER(struct file, file, f_mapping), host) + 1;
}

// From 0 for a file system that can be written to 4 for one that is wholly frozen.
static __always_inline __u32 freeze_level(__u64 superblock) {
  struct sb_writers* writers =
      (void*)(superblock + bpf_core_field_offset(struct super_block, s_writers));
  return BPF_CORE_READ_BITFIELD_PROBED(writers, frozen);
}
