// Lets a test make up a kernel's BTF types, symbols and memory.
#pragma once

#include <bpf/btf.h>

#include <cstring>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "bpf/symbols/lock_namer.h"

namespace lockblame::bpf {

class FakeMemory : public Memory {
 public:
  bool read(Address address, std::span<std::byte> into) const override {
    touched.insert(address);
    if (!bytes_.contains(address)) return false;
    for (std::byte& byte : into) {
      const auto found = bytes_.find(address++);
      byte = found == bytes_.end() ? std::byte() : found->second;
    }
    return true;
  }

  void put(Address address, std::uint64_t value, std::size_t size = 8) {
    for (std::size_t i = 0; i < size; ++i) bytes_[address + i] = std::byte(value >> (8 * i));
  }

  Address text(std::string_view value) {
    next_text_ += 256;
    for (std::size_t i = 0; i < value.size(); ++i) put(next_text_ + i, value[i], 1);
    return next_text_;
  }

  mutable std::set<Address> touched;

 private:
  std::map<Address, std::byte> bytes_;
  Address next_text_ = 0xffff000000000000;
};

class TypeBuilder {
 public:
  struct Field {
    const char* name;
    unsigned offset;
    int type;
  };

  int structure(const char* name, unsigned size, const std::vector<Field>& fields) {
    const int id = btf__add_struct(source_, name, size);
    for (const Field& field : fields)
      btf__add_field(source_, field.name, field.type, 8 * field.offset, 0);
    return id;
  }
  void enumeration(const char* type, const char* name, unsigned value) {
    btf__add_enum(source_, type, 4);
    btf__add_enum_value(source_, name, value);
  }
  int pointer(int type) { return btf__add_ptr(source_, type); }
  int array(int type, unsigned count) { return btf__add_array(source_, integer, type, count); }
  // Predicts a type's id, so that two structs can point at each other. future(0) is the id of the
  // next type to be added, future(1) that of the one after it, and so on.
  int future(int skipped) const { return static_cast<int>(btf__type_cnt(source_)) + skipped; }

  void per_cpu(const char* name, unsigned offset, int type) {
    const int variable = btf__add_var(source_, name, BTF_VAR_GLOBAL_ALLOCATED, type);
    btf__add_datasec(source_, ".data..percpu", 1 << 16);
    btf__add_datasec_var_info(source_, variable, offset, btf__resolve_size(source_, type));
  }

  std::shared_ptr<const Types> finish() { return std::make_shared<Types>(source_); }

 private:
  btf* source_ = btf__new_empty();

 public:
  const int integer = btf__add_int(source_, "int", 4, 0);
  const int string = pointer(btf__add_int(source_, "char", 1, 0));
  const int spinlock = structure("spinlock", 4, {{"raw_lock", 0, structure("qspinlock", 4, {})}});
  const int mutex = structure("mutex", 32, {{"wait_lock", 8, spinlock}});
  const int rwsem = structure("rw_semaphore", 40, {{"wait_lock", 20, spinlock}});
};

inline Catalog catalog_of(std::shared_ptr<const Types> types, const std::string& kallsyms) {
  std::istringstream text(kallsyms);
  auto [kernel, modules] = SymbolTable::parse(text);
  return {std::move(types),
          {},
          std::make_shared<SymbolTable>(std::move(kernel)),
          std::make_shared<SymbolTable>(std::move(modules))};
}

}  // namespace lockblame::bpf
