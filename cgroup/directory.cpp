#include "cgroup/directory.h"

#include <pthread.h>

#include <csignal>
#include <unordered_set>

#include "cgroup/mount.h"
#include "cgroup/tree/surveyor.h"

namespace lockblame::cgroup {
namespace {

constexpr auto kTimeToStop = std::chrono::milliseconds(200);

std::shared_ptr<Surveyor> make_surveyor(const Directory::NamingOptions& options) {
  Sources sources{options.host_root, options.runtime_roots, options.labels};
  check(sources);
  return std::make_shared<Surveyor>(
      std::move(sources), options.mount.empty() ? find_mount(options.host_root) : options.mount,
      Table::Limits{.keep_dead = options.keep_dead});
}

void survey(const std::shared_ptr<Surveyor>& surveyor) {
  prepare_thread_that_may_hang("lockblame-names");
  surveyor->run();
}

std::string_view key_of(const Identity& identity) {
  if (!identity.workload_key.empty()) return identity.workload_key;
  return identity.name;
}

// Whether a cgroup counts towards Census::unnamed, which the status event reports. A container
// whose names are still being read counts, so that a hung naming thread shows there. A container
// that has its pod's name but none of its own does not, since a pod's pause container has none.
bool lacks_name(const Table::KnownCgroup& row) {
  const Identity& identity = *row.identity;
  return (row.unnamed && identity.pod_name.empty()) || identity.cgroup_path.empty() ||
         (identity.pending && !identity.container_id.empty());
}

}  // namespace

void prepare_thread_that_may_hang(const char* name) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  pthread_setname_np(pthread_self(), name);
}

Directory::Directory(const NamingOptions& options)
    : labels_(options.labels), surveyor_(make_surveyor(options)), thread_(survey, surveyor_) {}

// If the naming thread is stuck reading a file, it is detached and not waited for. It has its own
// shared_ptr to the Surveyor, which therefore stays valid.
Directory::~Directory() {
  surveyor_->stop(kTimeToStop) ? thread_.join() : thread_.detach();
}

void Directory::created(Id id, std::string_view path) {
  surveyor_->created(id, path);
}

void Directory::removed(Id id) {
  surveyor_->with_table([&](Table& table, Table::Instant now) { table.remove(id, now); });
}

void Directory::rescan() {
  surveyor_->rescan();
}

std::shared_ptr<const Identity> Directory::find(Id id) {
  return surveyor_->with_table(
      [&](Table& table, Table::Instant now) { return table.find(id, now); });
}

bool Directory::contains(Id id) const {
  return surveyor_->with_table([&](Table& table, Table::Instant) { return table.contains(id); });
}

std::vector<std::shared_ptr<const Identity>> Directory::living() const {
  std::vector<std::shared_ptr<const Identity>> all;
  for (auto& row :
       surveyor_->with_table([](Table& table, Table::Instant) { return table.rows(); })) {
    if (!row.dead) all.push_back(std::move(row.identity));
  }
  return all;
}

Directory::Census Directory::census(const Selector& selector) const {
  const auto rows =
      surveyor_->with_table([](Table& table, Table::Instant) { return table.rows(); });
  std::vector<std::shared_ptr<const Identity>> all;
  std::unordered_set<std::string_view> known;
  std::unordered_set<std::string_view> matched;
  std::unordered_set<std::string_view> unnamed;
  for (const Table::KnownCgroup& row : rows) {
    const Identity& identity = *all.emplace_back(row.identity);
    if (row.dead || identity.role == Role::kGroup) continue;
    known.insert(key_of(identity));
    if (selector.matches(identity)) matched.insert(key_of(identity));
    if (lacks_name(row)) unnamed.insert(key_of(identity));
  }
  Census census{known.size(), matched.size(), unnamed.size(), selector.unmatched(all),
                surveyor_->blind_spot()};
  for (const std::string& key : labels_) {
    if (std::ranges::none_of(all, [&](auto& identity) { return identity->labels.contains(key); }))
      census.unmatched.push_back("--label " + key);
  }
  if (census.unmatched.empty()) return census;
  for (const auto& identity : all) {
    for (std::string& each : selectors_of(*identity)) census.selectors.insert(std::move(each));
  }
  return census;
}

bool Directory::wait_until_settled(std::chrono::nanoseconds timeout) {
  return surveyor_->wait_until_settled(timeout);
}

}  // namespace lockblame::cgroup
