#include "agent/programs/elf_symbols.h"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <fstream>
#include <random>
#include <sstream>

#include "agent/trace/worker_thread.h"
#include "cgroup/descriptor.h"

namespace lockblame::agent {
namespace {

// A copy of the shared library that defines `function`, and the function's offset in that library.
struct Library {
  explicit Library(const char* function) {
    Dl_info info{};
    dlopen("libelf.so.1", RTLD_LAZY | RTLD_GLOBAL);
    dladdr(dlsym(RTLD_DEFAULT, function), &info);
    offset = static_cast<char*>(info.dli_saddr) - static_cast<char*>(info.dli_fbase);
    bytes = (std::ostringstream() << std::ifstream(info.dli_fname).rdbuf()).str();
  }

  [[nodiscard]] std::string look_up() const {
    const cgroup::Descriptor file(memfd_create("library", 0));
    EXPECT_EQ(write(file.get(), bytes.data(), bytes.size()), bytes.size());
    return function_in_elf(file.get(), offset + 1);
  }

  std::uint64_t offset;
  std::string bytes;
};

TEST(ElfSymbols, NameAndDemangle) {
  EXPECT_EQ(Library("elf_nextscn").look_up(), "elf_nextscn");
  EXPECT_EQ(Library("_ZNSt6thread4joinEv").look_up(), "std::thread::join()");
}

TEST(ElfSymbols, CutsALongName) {
  const std::string name =
      Library(
          "_ZNKSt7num_getIcSt19istreambuf_iteratorIcSt11char_traitsIcEEE6do_getES3_S3_"
          "RSt8ios_baseRSt12_Ios_IostateRy")
          .look_up();
  EXPECT_TRUE(name.starts_with("std::num_get<char")) << name;
  EXPECT_EQ(name.size(), 200);
}

TEST(ElfSymbols, ADamagedFileGivesLittleOrNothing) {
  const Library whole("elf_nextscn");
  std::mt19937 random(1);
  int nameless = 0;
  for (int round = 0; round < 500; ++round) {
    Library damaged = whole;
    // Damage the first and last 2,000 bytes, which is where an ELF file has its headers.
    for (int i = 0; i < 20; ++i) {
      const std::size_t place = random() % 2000;
      damaged.bytes[i % 2 == 0 ? place : whole.bytes.size() - 1 - place] =
          static_cast<char>(random());
    }
    if (round % 5 == 0) damaged.bytes.resize(random() % whole.bytes.size());
    const std::string name = damaged.look_up();
    EXPECT_LE(name.size(), 200);
    nameless += name.empty() ? 1 : 0;
  }
  EXPECT_GE(nameless, 100);
}

TEST(WorkerThread, AJobThatHangsHoldsUpNobodyAndFewQueueBehindIt) {
  std::promise<void> release;
  std::future<int> stuck;
  {
    WorkerThread worker("test");
    stuck = worker.run([hang = release.get_future()] {
      hang.wait();
      return 1;
    });
    int taken = 0;
    while (taken < 1000 && worker.run([] {}).valid()) ++taken;
    EXPECT_LE(taken, 128);
    EXPECT_FALSE(is_ready(stuck));
  }
  release.set_value();
}

}  // namespace
}  // namespace lockblame::agent
