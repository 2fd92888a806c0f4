// Measures how long it takes to name 500 and 5,000 containers. Each container is a real cgroup,
// below a parent that this program creates, so the program needs root. Each also has a made-up
// runtime file of a realistic size.
#include <fmt/format.h>
#include <fmt/os.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <random>

#include "cgroup/directory.h"
#include "cgroup/mount.h"

namespace lockblame::cgroup {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kRounds = 5;
constexpr int kLookups = 1'000'000;
constexpr auto kIdleTime = 5s;

void write(const fs::path& file, const std::string& text) {
  fs::create_directories(file.parent_path());
  fmt::output_file(file.native()).print("{}", text);
}

// Docker, containerd and Podman have a third of the containers each.
class Fleet {
 public:
  explicit Fleet(int size) {
    fs::create_directory(mount_ / name_);
    std::vector<std::string> podman;
    for (int number = 0; number < size; ++number) {
      const std::string id = fmt::format("{:064x}", number);
      if (number % 3 == 0) add_docker(id);
      if (number % 3 == 1) add_containerd(id);
      if (number % 3 == 2) podman.push_back(add_podman(id));
    }
    write(root / kPodman / "containers.json", fmt::format("[{}]", fmt::join(podman, ",")));
  }
  Fleet(const Fleet&) = delete;

  ~Fleet() {
    std::error_code ignored;
    for (const fs::path& cgroup : cgroups_) fs::remove(cgroup, ignored);
    fs::remove(mount_ / name_, ignored);
    fs::remove_all(root, ignored);
  }

 private:
  static constexpr const char* kPodman = "var/lib/containers/storage/overlay-containers";

  static std::string with_environment(const std::string& members) {
    std::string environment = R"("A=b")";
    while (environment.size() < 8000) environment += R"(,"SOME_VARIABLE=some value of it")";
    return fmt::format(R"({{"env":[{}],{}}})", environment, members);
  }

  void add_cgroup(const std::string& prefix, const std::string& id) {
    fs::create_directory(cgroups_.emplace_back(mount_ / name_ / (prefix + id + ".scope")));
    ids.push_back(resolve(mount_, cgroups_.back().native()));
  }

  void add_docker(const std::string& id) {
    add_cgroup("docker-", id);
    write(root / "var/lib/docker/containers" / id / "config.v2.json",
          with_environment(R"("Name":"/web")"));
  }

  void add_containerd(const std::string& id) {
    add_cgroup("nerdctl-", id);
    write(root / "run/containerd/io.containerd.runtime.v2.task/default" / id / "config.json",
          with_environment(R"("annotations":{"nerdctl/name":"web"})"));
  }

  std::string add_podman(const std::string& id) {
    add_cgroup("libpod-", id);
    write(root / kPodman / id / "userdata/config.json", with_environment(R"("annotations":{})"));
    return fmt::format(R"({{"id":"{}","names":["web"],"rest":"{:400}"}})", id, "");
  }

  const std::string name_ = fmt::format("lockblame-bench-{}", getpid());
  const fs::path mount_ = find_mount("/");
  std::vector<fs::path> cgroups_;

 public:
  const fs::path root = fs::temp_directory_path() / name_;
  std::vector<Id> ids;
};

struct Seconds {
  double wall = 0;
  double cpu = 0;
};

template <class Work>
Seconds timed(Work work) {
  const auto start = Clock::now();
  const std::clock_t cpu_start = std::clock();
  work();
  return {std::chrono::duration<double>(Clock::now() - start).count(),
          static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC};
}

template <class Work>
Seconds median(Work work) {
  std::vector<Seconds> rounds(kRounds);
  std::ranges::generate(rounds, [&] { return timed(work); });
  std::ranges::sort(rounds, {}, &Seconds::cpu);
  return rounds[kRounds / 2];
}

void settle(Directory& directory, const Fleet& fleet) {
  directory.wait_until_settled(1min);
  if (directory.census(Selector({.containers = {{"web"}}})).matched < fleet.ids.size()) {
    throw std::runtime_error("some containers got no name");
  }
}

void measure(int size) {
  Fleet fleet(size);
  std::ranges::shuffle(fleet.ids, std::mt19937(size));
  const Seconds start_up = median([&] {
    Directory directory({.host_root = fleet.root});
    settle(directory, fleet);
  });
  const std::size_t heap_before = mallinfo2().uordblks;
  Directory directory({.host_root = fleet.root});
  settle(directory, fleet);
  const double heap = static_cast<double>(mallinfo2().uordblks - heap_before);
  const Seconds lookups = median([&] {
    for (int i = 0; i < kLookups; ++i) directory.find(fleet.ids[i % size]);
  });
  const Seconds idle = timed([] { std::this_thread::sleep_for(kIdleTime); });
  fmt::print("| {} | {:.0f} ms | {:.0f} ms | {:.0f} ns | {:.1f} MiB | {:.2f} ms |\n", size,
             start_up.wall * 1e3, start_up.cpu * 1e3, lookups.cpu * 1e9 / kLookups,
             heap / (1 << 20), idle.cpu * 1e3);
}

}  // namespace
}  // namespace lockblame::cgroup

int main() try {
  if (geteuid() != 0 || lockblame::cgroup::find_mount("/").empty()) {
    throw std::runtime_error("needs root and a cgroup2 mount");
  }
  fmt::print("| Containers | Start-up | Its CPU | CPU a look-up | Heap | CPU in 5 idle s |\n");
  fmt::print("|---|---|---|---|---|---|\n");
  for (const int size : {500, 5000}) lockblame::cgroup::measure(size);
} catch (const std::exception& error) {
  std::fprintf(stderr, "cgroups_bench: %s\n", error.what());
  return 1;
}
