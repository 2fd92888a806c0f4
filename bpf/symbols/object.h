// Reading the kernel's structs by the names of their fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bpf/symbols/types.h"

namespace lockblame::bpf {

using Address = std::uint64_t;

class Memory {
 public:
  virtual ~Memory() = default;

  // Copies kernel memory into `into`, and gives false if it is not mapped. It never blocks.
  virtual bool read(Address address, std::span<std::byte> into) const = 0;

  // Some subclasses, such as Ram, refuse addresses that may be unsafe to read. This gives a reader
  // without that guard. Use it only for a pointer that is known to be valid, never for a guess.
  [[nodiscard]] virtual const Memory& unguarded() const { return *this; }

  // An unsigned number of up to 8 bytes, or 0 where it cannot be read.
  [[nodiscard]] std::uint64_t number(Address address, std::size_t size = 8) const;
};

// A value in kernel memory. A missing field, a null pointer or unmapped memory gives an absent
// object, whose number is 0 and whose text is empty, so a path needs only one check at its end.
class Object {
 public:
  Object(const Memory& memory, std::optional<BtfType> type, Address address)
      : memory_(&memory), type_(address != 0 ? type : std::nullopt), address_(address) {}

  explicit operator bool() const { return type_.has_value(); }
  [[nodiscard]] Address address() const { return type_ ? address_ : 0; }

  // The member at a path such as "s_root.d_sb". A dot also follows a pointer, or takes the first
  // element of an array.
  [[nodiscard]] Object at(std::string_view path) const;
  // An element of an array, or of the array that this points to.
  [[nodiscard]] Object operator[](std::size_t index) const;

  [[nodiscard]] std::uint64_t number() const;
  // The string in this character array, or the string that this points to. At most 256 bytes are
  // read.
  [[nodiscard]] std::string text() const;

 private:
  [[nodiscard]] Object target() const;
  [[nodiscard]] Object absent() const { return {*memory_, std::nullopt, 0}; }

  const Memory* memory_;
  std::optional<BtfType> type_;
  Address address_;
};

}  // namespace lockblame::bpf
