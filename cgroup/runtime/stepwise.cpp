#include "cgroup/runtime/stepwise.h"

#include <fcntl.h>

#include <climits>
#include <deque>
#include <vector>

namespace lockblame::cgroup {

std::string target_of_link(const Descriptor& link) {
  std::string target(PATH_MAX, '\0');
  target.resize(std::max(readlinkat(link.get(), "", target.data(), target.size()), 0L));
  return target;
}

Descriptor open_step_by_step(int root, const std::filesystem::path& path, int flags,
                             bool follows_links) {
  constexpr int kMostLinks = 40;
  std::deque<std::filesystem::path> ahead(path.begin(), path.end());
  std::vector<Descriptor> behind;
  const auto here = [&] { return behind.empty() ? root : behind.back().get(); };
  for (int links = 0; !ahead.empty();) {
    const std::filesystem::path name = std::move(ahead.front());
    ahead.pop_front();
    if (name == "/") behind.clear();
    if (name == ".." && !behind.empty()) behind.pop_back();
    if (name.empty() || name == "/" || name == "." || name == "..") continue;
    Descriptor next(openat(here(), name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    if (next.get() < 0) return next;
    const std::filesystem::path target = target_of_link(next);
    if (ahead.empty() && (target.empty() || (flags & O_NOFOLLOW) != 0))
      return Descriptor(openat(here(), name.c_str(), flags | O_NOFOLLOW));
    if (target.empty()) {
      behind.push_back(std::move(next));
    } else if (follows_links && ++links <= kMostLinks) {
      ahead.insert(ahead.begin(), target.begin(), target.end());
    } else {
      return Descriptor();
    }
  }
  return Descriptor(openat(here(), ".", flags));
}

}  // namespace lockblame::cgroup
