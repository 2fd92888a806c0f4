#pragma once

#include <map>
#include <set>
#include <vector>

#include "agent/pipeline/presenter.h"
#include "agent/pipeline/wall_time.h"
#include "agent/trace/errands.h"
#include "cgroup/directory.h"
#include "cgroup/pressure_files.h"

namespace lockblame::agent {

// Makes each window's pressure events, from the agent's own wall times and the kernel's.
class Pressures {
 public:
  // Each cgroup that is watched takes four descriptors.
  Pressures(std::filesystem::path mount, std::size_t spare_descriptors,
            cgroup::Directory& directory, const Presenter& presenter, bpf::Inspector& inspector)
      : mount_(std::move(mount)),
        most_watched_(std::min<std::size_t>(64, spare_descriptors / 4)),
        directory_(directory),
        presenter_(presenter),
        inspector_(inspector) {}

  // As WallTime::add(). A cgroup's files are watched from its first wait on.
  void add(const bpf::Samples& drained, bpf::Instant listed, std::span<const bpf::Pending> pending);
  void close_window(event::Nanos length);

  // Whether the kernel's figures for that window have come, or never will.
  [[nodiscard]] bool is_complete(event::Nanos patience = {}) const;
  // That window's, the most held up first.
  std::vector<event::Pressure> take();

 private:
  using Files = std::map<cgroup::Id, cgroup::PressureFiles>;
  using Readings = std::map<cgroup::Id, cgroup::PressureFiles::Times>;

  [[nodiscard]] bool wants_watching(cgroup::Id id) const;
  [[nodiscard]] bool may_hang_in_cgroupfs(std::span<const bpf::Pending> pending) const;
  void make_room();

  std::filesystem::path mount_;
  std::size_t most_watched_;
  cgroup::Directory& directory_;
  const Presenter& presenter_;
  bpf::Inspector& inspector_;
  WallTime wall_time_;
  std::set<cgroup::Id> watched_;
  std::shared_ptr<Files> files_ = std::make_shared<Files>();  // only for errands
  Errands errands_{"lockblame-psi"};
  event::Nanos length_{};
  std::vector<std::pair<cgroup::Id, WallTime::Waited>> waited_;  // the most first
  std::future<Readings> readings_;
};

// Whether any figure passes 1% of the window.
bool is_worth_an_event(const event::Pressure& pressure);

}  // namespace lockblame::agent
