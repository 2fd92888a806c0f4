// Finds which file system and disk a kernel object belongs to. The addresses given are only
// guesses, so an object is believed only if its own pointers confirm its type.
#pragma once

#include <string>

#include "bpf/symbols/catalog.h"
#include "bpf/symbols/object.h"

namespace lockblame::bpf {

// A disk and a file system. Any field that is unknown is empty.
struct Place {
  Address disk = 0;  // its backing_dev_info
  std::string device;
  std::string filesystem;

  bool operator==(const Place&) const = default;
};

class Places {
 public:
  // `ram` must be safe for any address: see ram.h.
  Places(const Catalog& catalog, const Memory& ram) : catalog_(catalog), ram_(ram) {}

  [[nodiscard]] Object as(std::string_view type, Address address) const;
  // The object whose member at `path` is at this address.
  [[nodiscard]] Object containing(std::string_view type, std::string_view path,
                                  Address member) const;
  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  [[nodiscard]] const Memory& ram() const { return ram_; }

  [[nodiscard]] Place of_disk(Address backing_dev_info) const;
  [[nodiscard]] Place of_superblock(Address superblock) const;
  [[nodiscard]] Place of_inode(Address inode) const;
  // The place for a value of lb_sleep.storage. That is a superblock's address or, for a block
  // device, the address of its inode plus 1.
  [[nodiscard]] Place of_storage(Address storage) const;
  // If this is one of the locks with which a file system is frozen, gives that file system.
  [[nodiscard]] std::optional<Place> frozen_by(Address percpu_rwsem) const;

 private:
  const Catalog& catalog_;
  const Memory& ram_;
};

}  // namespace lockblame::bpf
