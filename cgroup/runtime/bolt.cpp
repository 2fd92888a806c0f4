// A bbolt file is a tree of pages that are never changed in place. Its first two pages each record
// a commit, and the later commit names the current root. A page is reused only after a further
// commit, so what was read is consistent if no commit happened during the reading.
#include "cgroup/runtime/bolt.h"

#include <stdexcept>

namespace lockblame::cgroup {
namespace {

constexpr std::size_t kLargestNode = 4 << 20;
constexpr int kMostNodesRead = 64;
constexpr std::size_t kMostBucketBytes = 1 << 20;
constexpr int kBoltTries = 4;

struct PageHead {
  std::uint64_t number;
  std::uint16_t kind;
  std::uint16_t count;
  std::uint32_t more_pages;
};
enum PageKind { kBranchPage = 1, kLeafPage = 2 };

// The start of a bucket's value. If `page` is 0, the bucket has no page of its own, and its only
// node follows directly after this struct.
struct BucketHead {
  std::uint64_t page;
  std::uint64_t sequence;
};

struct Commit {
  std::uint32_t magic;
  std::uint32_t version;
  std::uint32_t page_size;
  std::uint32_t flags;
  BucketHead root;
  std::uint64_t free_list;
  std::uint64_t pages;
  std::uint64_t number;
  std::uint64_t checksum;
};

// In both kinds of entry, the key starts `distance` bytes after the start of the entry. In a leaf,
// the value follows directly after the key.
struct BranchEntry {
  std::uint32_t distance;
  std::uint32_t key_size;
  std::uint64_t page;
};
struct LeafEntry {
  std::uint32_t is_bucket;
  std::uint32_t distance;
  std::uint32_t key_size;
  std::uint32_t value_size;
};

std::string_view slice(std::string_view bytes, std::size_t offset, std::size_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw std::out_of_range("damaged");
  return bytes.substr(offset, size);
}

template <class Struct>
Struct struct_at(std::string_view bytes, std::size_t offset) {
  Struct found;
  slice(bytes, offset, sizeof found).copy(reinterpret_cast<char*>(&found), sizeof found);
  return found;
}

// Reads the commit that is recorded in a page. If it is invalid, for example half written, its
// number is set to 0. The checksum is FNV-1a.
Commit commit_at(const ReadAt& read, std::uint64_t page_start) {
  const std::string bytes = read(page_start + sizeof(PageHead), sizeof(Commit));
  auto commit = struct_at<Commit>(bytes, 0);
  std::uint64_t sum = 0xcbf29ce484222325;
  for (const unsigned char byte : slice(bytes, 0, offsetof(Commit, checksum)))
    sum = (sum ^ byte) * 0x100000001b3;
  if (commit.magic != 0xed0cdaed || commit.version != 2 || commit.checksum != sum)
    commit.number = 0;
  return commit;
}

Commit latest_commit(const ReadAt& read) {
  const Commit first = commit_at(read, 0);
  const Commit second = commit_at(read, first.page_size);
  if (first.number == 0 && second.number == 0) throw std::out_of_range("no database");
  return first.number > second.number ? first : second;
}

class BoltTree {
 public:
  using Entries = std::map<std::string, std::string>;

  BoltTree(const ReadAt& read, const Commit& commit) : read_(read), commit_(commit) {}

  std::optional<Entries> bucket_at(const std::vector<std::string>& path) {
    std::string node = node_at(commit_.root.page);
    for (const std::string& name : path) {
      Entries found;
      collect(node, &name, found);
      if (found.empty()) return std::nullopt;
      const std::string& value = found.begin()->second;
      const std::uint64_t page = struct_at<BucketHead>(value, 0).page;
      node = page == 0 ? value.substr(sizeof(BucketHead)) : node_at(page);
    }
    Entries values;
    collect(node, nullptr, values);
    return values;
  }

 private:
  std::string node_at(std::uint64_t page) {
    const std::uint64_t start = page * commit_.page_size;
    const auto head = struct_at<PageHead>(read_(start, sizeof(PageHead)), 0);
    const std::uint64_t size = (head.more_pages + 1ULL) * commit_.page_size;
    if (head.number != page || size > kLargestNode || ++nodes_read_ > kMostNodesRead)
      throw std::out_of_range("damaged");
    return read_(start, size);
  }

  // Searches the tree below `node`. If `bucket` is given, it adds only the nested bucket of that
  // name to `found`. If `bucket` is null, it adds every value that is not a bucket.
  void collect(std::string_view node, const std::string* bucket, Entries& found) {
    const auto head = struct_at<PageHead>(node, 0);
    std::optional<std::uint64_t> way_down;
    for (std::size_t i = 0, at = sizeof head; i < head.count; ++i, at += sizeof(LeafEntry)) {
      if (head.kind == kBranchPage) {
        const auto entry = struct_at<BranchEntry>(node, at);
        if (bucket == nullptr) collect(node_at(entry.page), nullptr, found);
        if (bucket != nullptr && slice(node, at + entry.distance, entry.key_size) <= *bucket)
          way_down = entry.page;
      } else if (head.kind == kLeafPage) {
        const auto entry = struct_at<LeafEntry>(node, at);
        const std::string_view key = slice(node, at + entry.distance, entry.key_size);
        const bool is_wanted =
            entry.is_bucket != 0 ? bucket != nullptr && key == *bucket : bucket == nullptr;
        if (!is_wanted) continue;
        bytes_kept_ += key.size() + entry.value_size;
        if (bytes_kept_ > kMostBucketBytes) throw std::out_of_range("too large");
        found.emplace(key, slice(node, at + entry.distance + key.size(), entry.value_size));
      }
    }
    if (way_down) collect(node_at(*way_down), bucket, found);
  }

  const ReadAt& read_;
  Commit commit_;
  int nodes_read_ = 0;
  std::size_t bytes_kept_ = 0;
};

}  // namespace

std::optional<std::map<std::string, std::string>> read_bucket(
    const ReadAt& read, const std::vector<std::string>& path) {
  for (int attempt = 0; attempt < kBoltTries; ++attempt) {
    try {
      const Commit commit = latest_commit(read);
      auto bucket = BoltTree(read, commit).bucket_at(path);
      if (latest_commit(read).number == commit.number) return bucket;
    } catch (const std::out_of_range&) {
      continue;  // the writer may have reused a page during this attempt
    }
  }
  return std::nullopt;
}

}  // namespace lockblame::cgroup
