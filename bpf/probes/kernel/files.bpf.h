// A task's open files, and the file systems that they are on.
#pragma once

#include "bpf/probes/kernel/access.bpf.h"

#define FILE_TYPE 0170000
#define REGULAR_FILE 0100000
#define BLOCK_DEVICE 0060000
#define DIRECTORY 0040000
#define CHARACTER_DEVICE 0020000
#define PIPE_OR_FIFO 0010000
#define SOCKET 0140000
#define FAMILY_UNIX 1
#define PROTOCOL_TCP 6
#define ANONYMOUS_INODES_MAGIC 0x09041934
#define FIFREEZE 0xc0045877
#define DEV_FUSE (10 << 20 | 229)

static __always_inline __u64 file_open_as(__u64 task, __u32 descriptor) {
  __u64 files = POINTER(struct task_struct, task, files);
  if (!files) return 0;  // the task is exiting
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

// Whether this is a fanotify descriptor, from which a virus scanner reads events and to which it
// writes its answers. The file is recognised by its name, "[fanotify]". A workload cannot forge
// that name, since only the kernel names anonymous inodes.
static __always_inline bool is_fanotify(__u64 file) {
  __u64 inode = inode_of(file);
  if (!inode || LOAD(struct super_block, POINTER(struct inode, inode, i_sb), s_magic) !=
                    ANONYMOUS_INODES_MAGIC)
    return false;
  char name[4] = {};
  bpf_probe_read_kernel(name, sizeof name,
                        BPF_CORE_READ((struct file*)file, f_path.dentry, d_name.name));
  return name[0] == '[' && name[1] == 'f' && name[2] == 'a' && name[3] == 'n';
}

// The file's struct sock, or 0 if it is no socket.
static __always_inline __u64 socket_of(__u64 file) {
  if (type_of_inode(inode_of(file)) != SOCKET) return 0;
  __u64 socket = POINTER(struct file, file, private_data);
  return socket ? POINTER(struct socket, socket, sk) : 0;
}

// Identifies where the file's data is stored. For a regular file or a directory this is the address
// of its super_block. For a block device it is the address of the device's inode plus 1, so that
// the two cases can be told apart. It is 0 for pipes, sockets and the like.
static __always_inline __u64 storage_of(__u64 file) {
  __u64 inode = inode_of(file);
  __u32 type = type_of_inode(inode);
  if (type == REGULAR_FILE || type == DIRECTORY) return POINTER(struct inode, inode, i_sb);
  if (type != BLOCK_DEVICE) return 0;
  return POINTER(struct address_space, POINTER(struct file, file, f_mapping), host) + 1;
}

// How far a freeze of the file system has got, from 0 (not frozen) to 4 (wholly frozen).
static __always_inline __u32 freeze_level(__u64 superblock) {
  struct sb_writers* writers =
      (void*)(superblock + bpf_core_field_offset(struct super_block, s_writers));
  return BPF_CORE_READ_BITFIELD_PROBED(writers, frozen);
}
