#include <sys/syscall.h>

#include "bpf/arch/arch.h"
#include "bpf/probes/kernel/config.h"

namespace lockblame::bpf::arch {

void describe_syscalls(std::span<std::uint8_t> traits) {
  const auto give = [traits](lb_call_trait trait, std::initializer_list<int> calls) {
    for (const int call : calls) traits[call] |= trait;
  };
  // clang-format off
  give(LB_AWAITS_WORK, {
      SYS_futex, SYS_futex_waitv, SYS_nanosleep, SYS_clock_nanosleep, SYS_restart_syscall,
      SYS_ppoll, SYS_pselect6, SYS_epoll_pwait,
      SYS_epoll_pwait2, SYS_io_getevents, SYS_io_pgetevents, SYS_io_uring_enter,
      SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_wait4, SYS_waitid,
      SYS_accept, SYS_accept4, SYS_connect, SYS_recvfrom, SYS_recvmsg, SYS_recvmmsg,
      SYS_sendto, SYS_sendmsg, SYS_sendmmsg, SYS_msgrcv, SYS_msgsnd, SYS_semop, SYS_semtimedop,
      SYS_mq_timedreceive, SYS_mq_timedsend, SYS_syslog});
  give(LB_NAMES_FILE, {
      SYS_read, SYS_readv, SYS_pread64, SYS_preadv, SYS_preadv2,
      SYS_write, SYS_writev, SYS_pwrite64, SYS_pwritev, SYS_pwritev2,
      SYS_fsync, SYS_fdatasync, SYS_syncfs, SYS_sync_file_range, SYS_fallocate, SYS_ftruncate,
      SYS_getdents64, SYS_fstat, SYS_ioctl});
  give(LB_SENDS, {
      SYS_write, SYS_writev, SYS_pwritev2, SYS_sendto, SYS_sendmsg, SYS_sendmmsg, SYS_connect});
  // clang-format on
  constexpr int kFutexWait = 455;  // from Linux 6.7, so the system's headers may lack it
  give(LB_AWAITS_WORK, {kFutexWait});
  give(LB_WAITS_ON_FUTEX, {SYS_futex});
  give(LB_WRITES_FILE, {SYS_write, SYS_writev});
  give(LB_CONTROLS_FILE, {SYS_ioctl});
  give(LB_FORKS, {SYS_clone, SYS_clone3});
#ifdef SYS_poll  // the older forms, which arm64 never had
  give(LB_AWAITS_WORK, {SYS_poll, SYS_select, SYS_epoll_wait, SYS_pause});
  give(LB_NAMES_FILE, {SYS_getdents});
  give(LB_FORKS, {SYS_vfork});
#endif
}

}  // namespace lockblame::bpf::arch
