// Reads the ring buffers that the probes write. The probes never wait for the reader, so an entry
// can be overwritten at any time. Each entry has a sequence number, called its ticket.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

namespace lockblame::bpf {

// Copies the entry with this ticket (sequence number). Returns nothing if a probe is still writing
// that entry, or has overwritten it.
template <class Entry>
std::optional<Entry> read_entry(std::span<Entry> ring, std::uint32_t ticket) {
  Entry& entry = ring[ticket % ring.size()];
  if (std::atomic_ref(entry.ticket).load() != ticket) return std::nullopt;
  Entry copy = entry;
  std::atomic_thread_fence(std::memory_order_acquire);
  return std::atomic_ref(entry.ticket).load() == ticket ? std::optional(copy) : std::nullopt;
}

template <class Entry>
class RingReader {
 public:
  // Calls `visit` with each entry written since the last call. `issued` is how many entries the
  // probes have begun to write in all, which is also the newest entry's ticket.
  void read(std::span<Entry> ring, std::uint32_t issued, const auto& visit) {
    if (issued - last_ > ring.size()) {
      lost_ += issued - last_ - ring.size();
      last_ = issued - ring.size();
    }
    for (; last_ != issued; ++last_) {
      const auto entry = read_entry(ring, last_ + 1);
      // A probe may still be writing this entry. Stop here, and count the entry as lost only if it
      // is still unreadable at the next call.
      if (!entry && awaited_ != last_ + 1) {
        awaited_ = last_ + 1;
        break;
      }
      if (entry) visit(*entry);
      lost_ += entry ? 0 : 1;
    }
  }

  [[nodiscard]] std::uint64_t lost() const { return lost_; }

 private:
  std::uint32_t last_ = 0;
  std::uint32_t awaited_ = 0;
  std::uint64_t lost_ = 0;
};

}  // namespace lockblame::bpf
