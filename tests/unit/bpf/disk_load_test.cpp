#include "bpf/tracer/disks/disk_load.h"

#include <gtest/gtest.h>

namespace lockblame::bpf {
namespace {

using namespace std::chrono_literals;

constexpr std::uint64_t kPage = 4096;

// The cgroup that is suspected of keeping the disk busy, after a second in which the disk did the
// work in `done`. It is 0 if there is no suspect.
std::uint64_t suspect_after(DiskLoad load, const DiskCounts& done) {
  const Instant now(1h);
  load.add_progress(done, 1s, now);
  load.judge(now);
  return load.suspect().value_or(SampledParty{}).cgroup;
}

DiskLoad read_by(std::uint64_t first, std::uint64_t second) {
  DiskLoad load;
  load.add_reads(7, first * kPage, first);
  load.add_reads(8, second * kPage, second);
  return load;
}

DiskCounts reads(std::uint64_t count, std::uint64_t ms) {
  return {.ms_reading = ms, .bytes_read = count * kPage, .reads = count};
}

TEST(DiskLoad, TheMainReaderOfABusyDiskIsTheSuspect) {
  EXPECT_EQ(suspect_after(read_by(180, 20), reads(200, 8000)), 7);
  EXPECT_EQ(suspect_after(read_by(110, 90), reads(200, 8000)), 0);
}

TEST(DiskLoad, ReadsThatNobodyWasSeenToAskForCountAgainstTheReader) {
  EXPECT_EQ(suspect_after(read_by(80, 0), reads(200, 8000)), 0);
}

TEST(DiskLoad, ADiskThatKeepsUpHasNoSuspect) {
  EXPECT_EQ(suspect_after(read_by(180, 20), reads(200, 900)), 0);
  EXPECT_EQ(suspect_after(read_by(90'000, 1000), reads(91'000, 9000)), 0);
}

TEST(DiskLoad, AWriterIsTheSuspectOnlyOfABusyDisk) {
  DiskLoad load;
  load.add_writes(7, 9 << 20, Instant(1h));
  EXPECT_EQ(suspect_after(load, {.bytes_written = 8192, .ms_writing = 10, .writes = 2}), 0);
  EXPECT_EQ(suspect_after(load, {.bytes_written = 1 << 20, .ms_writing = 5000, .writes = 200}), 7);
}

TEST(DiskCounts, SurviveTheWrapOfTheKernelsTimes) {
  EXPECT_EQ((DiskCounts{.ms_writing = 5} - DiskCounts{.ms_writing = 0xffffffff}).ms_writing, 6);
}

}  // namespace
}  // namespace lockblame::bpf
