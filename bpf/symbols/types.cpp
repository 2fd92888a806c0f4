#include "bpf/symbols/types.h"

#include <bpf/btf.h>

#include <algorithm>
#include <span>
#include <system_error>

namespace lockblame::bpf {
namespace {

std::optional<Member> named(const std::vector<Member>& members, std::string_view name) {
  const auto found = std::ranges::find(members, name, &Member::name);
  return found == members.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

BtfType::BtfType(const btf* source, std::uint32_t id) : source_(source), id_(id) {
  for (;;) {
    const btf_type* type = btf__type_by_id(source_, id_);
    if (type->name_off != 0 && !btf_is_type_tag(type)) {
      name_ = btf__name_by_offset(source_, type->name_off);
    }
    if (!btf_is_mod(type) && !btf_is_typedef(type)) return;
    id_ = type->type;
  }
}

std::uint64_t BtfType::size() const {
  return std::max<std::int64_t>(btf__resolve_size(source_, id_), 0);
}

std::optional<BtfType> BtfType::pointee() const {
  const btf_type* type = btf__type_by_id(source_, id_);
  return btf_is_ptr(type) ? std::optional(BtfType(source_, type->type)) : std::nullopt;
}

std::optional<BtfType> BtfType::element() const {
  const btf_type* type = btf__type_by_id(source_, id_);
  return btf_is_array(type) ? std::optional(BtfType(source_, btf_array(type)->type)) : std::nullopt;
}

std::vector<Member> BtfType::members() const {
  const btf_type* type = btf__type_by_id(source_, id_);
  std::vector<Member> members;
  for (std::uint32_t i = 0; btf_is_composite(type) && i < btf_vlen(type); ++i) {
    if (btf_member_bitfield_size(type, i) != 0) continue;
    const btf_member& raw = btf_members(type)[i];
    const Member member{btf__name_by_offset(source_, raw.name_off),
                        btf_member_bit_offset(type, i) / 8, BtfType(source_, raw.type)};
    if (!member.name.empty()) {
      members.push_back(member);
      continue;
    }
    for (Member inner : member.type.members()) {
      inner.offset += member.offset;
      members.push_back(inner);
    }
  }
  return members;
}

std::optional<Member> BtfType::member(std::string_view name) const {
  return named(members(), name);
}

Types::Types(btf* source, std::shared_ptr<const Types> base)
    : base_(std::move(base)), source_(source, btf__free) {
  const std::uint32_t first = base_ ? btf__type_cnt(base_->source_.get()) : 1;
  for (std::uint32_t id = first, end = btf__type_cnt(source); id < end; ++id) {
    const btf_type* type = btf__type_by_id(source, id);
    if (!btf_is_struct(type) && !btf_is_datasec(type)) continue;
    const std::string_view name = name_of(id);
    if (name == ".data..percpu") index_per_cpu_variables(id);
    if (btf_is_struct(type) && !name.empty()) structs_.push_back(id);
  }
  std::ranges::stable_sort(structs_, {}, [this](std::uint32_t id) { return name_of(id); });
}

std::string_view Types::name_of(std::uint32_t id) const {
  return btf__name_by_offset(source_.get(), btf__type_by_id(source_.get(), id)->name_off);
}

void Types::index_per_cpu_variables(std::uint32_t section) {
  const btf_type* type = btf__type_by_id(source_.get(), section);
  for (const btf_var_secinfo& entry : std::span(btf_var_secinfos(type), btf_vlen(type))) {
    const btf_type* variable = btf__type_by_id(source_.get(), entry.type);
    per_cpu_.push_back({btf__name_by_offset(source_.get(), variable->name_off), entry.offset,
                        BtfType(source_.get(), variable->type)});
  }
}

std::shared_ptr<const Types> Types::load(const std::string& path,
                                         std::shared_ptr<const Types> base) {
  btf* source = btf__parse_raw_split(path.c_str(), base ? base->source_.get() : nullptr);
  if (source == nullptr) {
    const int error = errno;
    throw std::system_error(error, std::generic_category(), "cannot read " + path);
  }
  return std::make_shared<Types>(source, std::move(base));
}

std::optional<BtfType> Types::find_struct(std::string_view name) const {
  const auto found = std::ranges::lower_bound(structs_, name, {},
                                              [this](std::uint32_t id) { return name_of(id); });
  if (found == structs_.end() || name_of(*found) != name) return std::nullopt;
  return BtfType(source_.get(), *found);
}

std::optional<std::uint32_t> Types::enumerator(const char* type, std::string_view name) const {
  const int id = btf__find_by_name_kind(source_.get(), type, BTF_KIND_ENUM);
  if (id <= 0) return std::nullopt;
  const btf_type* found = btf__type_by_id(source_.get(), id);
  for (const struct btf_enum& each : std::span(btf_enum(found), btf_vlen(found))) {
    if (btf__name_by_offset(source_.get(), each.name_off) == name) return each.val;
  }
  return std::nullopt;
}

bool Types::has_function(const char* name) const {
  return btf__find_by_name_kind(source_.get(), name, BTF_KIND_FUNC) > 0;
}

bool Types::has_tracepoint(const std::string& name) const {
  return btf__find_by_name_kind(source_.get(), ("btf_trace_" + name).c_str(), BTF_KIND_TYPEDEF) > 0;
}

std::optional<Member> Types::per_cpu_variable(std::string_view name) const {
  return named(per_cpu_, name);
}

}  // namespace lockblame::bpf
