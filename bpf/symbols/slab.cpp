#include "bpf/symbols/slab.h"

#include <map>

#include <fmt/format.h>

namespace lockblame::bpf {
namespace {

constexpr std::size_t kMostCaches = 4096;

// BTF does not say which type a slab cache holds. These are the caches whose type cannot be guessed
// from their name by type_names().
const std::map<std::string_view, std::string_view> kTypeOfCache{
    {"filp", "file"},
    {"sock_inode_cache", "socket_alloc"},
    {"mnt_cache", "mount"},
    {"net_namespace", "net"},
    {"TCP", "tcp_sock"},
    {"TCPv6", "tcp6_sock"},
    {"UDP", "udp_sock"},
    {"UDPv6", "udp6_sock"},
    {"UNIX", "unix_sock"},
    {"UNIX-STREAM", "unix_sock"},
    {"RAW", "raw_sock"},
    {"MPTCP", "mptcp_sock"},
    {"bdev_cache", "bdev_inode"},
    {"nf_conntrack", "nf_conn"},
    {"jbd2_journal_head", "journal_head"},
    {"jbd2_transaction_s", "transaction_s"},
    {"xfs_ili", "xfs_inode_log_item"}};

// The names that the struct in a cache may have. For example, the cache "dentry" holds dentry,
// "sighand_cache" holds sighand_struct, and "ext4_inode_cache" holds ext4_inode_info.
std::vector<std::string> type_names(std::string_view cache) {
  if (const auto known = kTypeOfCache.find(cache); known != kTypeOfCache.end()) {
    return {std::string(known->second)};
  }
  const std::string stem(cache.substr(0, cache.rfind("_cache")));
  return {std::string(cache), stem + "_info", stem + "_struct", stem};
}

// Whether the cache's objects have the right size for this type. Most have at most some padding
// after the struct. An mm_struct is followed by masks that grow with the number of CPUs, and a
// task_struct by saved registers, so those two may have any amount after them.
bool fills(const BtfType& type, const SlabCache& cache) {
  const std::uint64_t slack =
      type.name() == "mm_struct" || type.name() == "task_struct" ? cache.object_size : 64;
  return least_size(type) <= cache.object_size && cache.object_size - least_size(type) < slack;
}

}  // namespace

std::uint64_t least_size(const BtfType& type) {
  const auto registers = type.name() == "task_struct" ? type.member("thread") : std::nullopt;
  return registers ? registers->offset : type.size();
}

std::string SlabCache::label() const {
  return merged && !name.starts_with("kmalloc-") ? fmt::format("merged-{}", object_size) : name;
}

std::optional<SlabCache> read_slab_cache(const Types& types, const Memory& memory,
                                         Address address) {
  const Object cache(memory, types.find_struct("kmem_cache"), address);
  const std::uint64_t object_size = cache.at("object_size").number();
  // The address may be that of the head of the kernel's list of caches, which is no cache, or of a
  // cache that has been destroyed. Its name could then point anywhere, so the sizes are checked
  // before the name is read.
  if (object_size == 0 || object_size > cache.at("size").number()) return std::nullopt;
  SlabCache found{address, cache.at("name").text(), object_size,
                  static_cast<std::int32_t>(cache.at("refcount").number()) > 1};
  return found.name.empty() ? std::nullopt : std::optional(found);
}

std::vector<Address> walk_slab_caches(const Types& types, const Memory& memory, Address any) {
  const Object start = Object(memory, types.find_struct("kmem_cache"), any).at("list");
  std::vector<Address> caches;
  for (Address link = start.address(); link != 0 && caches.size() < kMostCaches;) {
    caches.push_back(link - (start.address() - any));
    link = memory.number(link);
    if (link == start.address()) break;
  }
  return caches;
}

std::optional<BtfType> object_type(const Catalog& catalog, const SlabCache& cache) {
  if (cache.merged) return std::nullopt;
  for (const std::string& name : type_names(cache.name)) {
    const auto type = catalog.find_struct(name);
    if (type && fills(*type, cache)) return type;
  }
  return std::nullopt;
}

lb_typed_cache describe_for_probes(const SlabCache& cache, const BtfType& type) {
  static const std::map<std::string_view, lb_recipe> kRecipes{{"inode", LB_OF_INODE},
                                                              {"dentry", LB_OF_DENTRY},
                                                              {"mm_struct", LB_OF_MM},
                                                              {"task_struct", LB_OF_TASK}};
  if (kRecipes.contains(type.name())) return {cache.address, kRecipes.at(type.name()), 0};
  for (const Member& member : type.members()) {
    if (member.type.name() == "inode") {
      return {cache.address, LB_OF_INODE, static_cast<__u32>(member.offset)};
    }
  }
  return {cache.address, LB_OF_WAITER, 0};
}

}  // namespace lockblame::bpf
