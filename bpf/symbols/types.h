// The kernel's types, from its BTF.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct btf;

namespace lockblame::bpf {

inline constexpr const char* kBtfFolder = "/sys/kernel/btf";
inline constexpr const char* kKernelBtf = "/sys/kernel/btf/vmlinux";

struct Member;

// A type with its typedefs and qualifiers removed. It is valid while the Types that it came from
// lives.
class BtfType {
 public:
  BtfType(const btf* source, std::uint32_t id);

  // The struct's name, or for an anonymous struct its typedef's.
  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] std::optional<BtfType> pointee() const;
  [[nodiscard]] std::optional<BtfType> element() const;

  // The members of an anonymous struct or union are listed as if they were this type's own. Bit
  // fields are left out.
  [[nodiscard]] std::vector<Member> members() const;
  [[nodiscard]] std::optional<Member> member(std::string_view name) const;

 private:
  const btf* source_;
  std::uint32_t id_;
  std::string_view name_;
};

struct Member {
  std::string_view name;
  std::uint64_t offset;
  BtfType type;
};

// The types of the kernel, or of one module on top of the kernel's.
class Types {
 public:
  // Takes ownership of `source`.
  explicit Types(btf* source, std::shared_ptr<const Types> base = nullptr);

  // Throws std::system_error if the file cannot be read.
  static std::shared_ptr<const Types> load(const std::string& path,
                                           std::shared_ptr<const Types> base = nullptr);

  // For a module, this searches only the module's own structs and not the kernel's.
  [[nodiscard]] std::optional<BtfType> find_struct(std::string_view name) const;
  // The value that an enum gives to this name.
  [[nodiscard]] std::optional<std::uint32_t> enumerator(const char* type,
                                                        std::string_view name) const;
  [[nodiscard]] bool has_function(const char* name) const;
  [[nodiscard]] bool has_tracepoint(const std::string& name) const;

  // The kernel's per-CPU variables. Their offsets count from the start of a CPU's per-CPU area.
  [[nodiscard]] const std::vector<Member>& per_cpu_variables() const { return per_cpu_; }
  [[nodiscard]] std::optional<Member> per_cpu_variable(std::string_view name) const;

 private:
  [[nodiscard]] std::string_view name_of(std::uint32_t id) const;
  void index_per_cpu_variables(std::uint32_t section);

  std::shared_ptr<const Types> base_;
  std::unique_ptr<btf, void (*)(btf*)> source_;
  std::vector<std::uint32_t> structs_;  // the ids of the named structs, sorted by name
  std::vector<Member> per_cpu_;
};

}  // namespace lockblame::bpf
