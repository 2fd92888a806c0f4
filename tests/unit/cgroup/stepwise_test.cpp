#include "cgroup/runtime/stepwise.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include "tests/unit/cgroup/fake_host.h"

namespace lockblame::cgroup {
namespace {

ino_t inode_behind(const Descriptor& file) {
  struct stat info{};
  return fstat(file.get(), &info) == 0 ? info.st_ino : 0;
}

TEST(StepByStep, OpensWhatOpenat2Opens) {
  const FakeHost host;
  host.write("etc/passwd", "");
  host.write("a/b/file", "");
  for (const auto& [link, target] : {std::pair{"a/out", "../../../../etc"},
                                     {"a/root", "/"},
                                     {"a/loop", "loop"},
                                     {"deep", "a/b"},
                                     {"last", "/a/b/file"}}) {
    std::filesystem::create_symlink(target, host.at(link));
  }
  const Descriptor root(open(host.sources.host_root.c_str(), O_PATH));
  int opened = 0;
  for (const char* path : {"a/b/file", "/a/./b/", "a/out/passwd", "a/root/etc/passwd", "a/loop",
                           "../../etc/passwd", "deep/../b/file", "last", "absent", "last/below"}) {
    for (const bool follows : {true, false}) {
      open_how how{.resolve = RESOLVE_IN_ROOT | (follows ? 0U : RESOLVE_NO_SYMLINKS)};
      const Descriptor expected(syscall(SYS_openat2, root.get(), path, &how, sizeof how));
      EXPECT_EQ(inode_behind(open_step_by_step(root.get(), path, O_RDONLY, follows)),
                inode_behind(expected))
          << path;
      opened += expected.get() >= 0 ? 1 : 0;
    }
  }
  EXPECT_EQ(opened, 10);
}

}  // namespace
}  // namespace lockblame::cgroup
