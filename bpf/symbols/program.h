// Reads a sleeping task's user-space memory. The kernel's ways to read it wait for the task's
// mmap_lock, which may be the very lock that is stuck. So this follows the page tables itself, and
// takes no lock.
#pragma once

#include <string>
#include <vector>

#include "bpf/symbols/place.h"
#include "bpf/symbols/topology.h"

namespace lockblame::bpf {

// A place in a program's code.
struct UserFrame {
  std::string file;  // the file's name, without its directory
  std::string path;  // as the task sees it; empty if it was deleted or is out of reach
  std::uint64_t file_size = 0;
  std::uint64_t offset = 0;
};

class Program {
 public:
  static constexpr std::size_t kMostFrames = 32;
  static constexpr std::size_t kLongestCommandLine = 512;

  // `pages` must be safe for any physical page: see pages_in_use.h.
  Program(const Places& places, const Memory& pages, const Paging& paging, Address task);

  // These read 64 and 32 bits. Each gives 0 if that memory is not in RAM.
  [[nodiscard]] std::uint64_t word_at(Address address) const;
  [[nodiscard]] std::uint32_t half_word_at(Address address) const;
  [[nodiscard]] std::string command_line() const;
  // Unwinds the program's stack by frame pointers, innermost first. It stops at the first address
  // that is not in an executable mapping of a file.
  [[nodiscard]] std::vector<UserFrame> frames(const Object& saved_registers) const;

 private:
  [[nodiscard]] std::string bytes_at(Address address, std::size_t size) const;
  template <class Number>
  [[nodiscard]] Number number_at(Address address) const;
  [[nodiscard]] Object mapping_at(Address address) const;
  [[nodiscard]] std::optional<UserFrame> frame_at(Address code) const;

  Places places_;
  const Memory& pages_;
  Paging paging_;
  Object task_;
};

// Finds where the kernel maps physical memory, and how deep its page tables are. It tries each
// possibility until it can read back a known word of the calling process through the page tables.
// `own_task` is the caller's own task_struct.
Paging find_paging(const Places& places, const Memory& pages, Address own_task);

}  // namespace lockblame::bpf
