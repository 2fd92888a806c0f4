#include <gmock/gmock.h>

#include "bpf/tracer/ring.h"
#include "bpf/tracer/row_drain.h"

namespace lockblame::bpf {
namespace {

struct Entry {
  std::uint32_t ticket = 0;
};

std::vector<Entry> read_all(RingReader<Entry>& reader, std::span<Entry> ring,
                            std::uint32_t issued) {
  std::vector<Entry> entries;
  reader.read(ring, issued, [&](const Entry& entry) { entries.push_back(entry); });
  return entries;
}

TEST(Ring, AnOverrunIsCountedAndTheNewestSurvive) {
  std::vector<Entry> ring{{8}, {9}, {10}, {7}};
  RingReader<Entry> reader;
  const auto entries = read_all(reader, ring, 10);
  ASSERT_EQ(entries.size(), 4);
  EXPECT_EQ(entries[0].ticket, 7);
  EXPECT_EQ(reader.lost(), 6);
}

TEST(Ring, AnUnfinishedEntryGetsOneMoreChance) {
  std::vector<Entry> ring{{0}, {0}, {2}, {0}};
  RingReader<Entry> reader;
  EXPECT_TRUE(read_all(reader, ring, 3).empty());
  ring[1].ticket = 1;
  EXPECT_EQ(read_all(reader, ring, 3).size(), 2);
  EXPECT_EQ(reader.lost(), 0);
  EXPECT_TRUE(read_all(reader, ring, 3).empty());
  EXPECT_EQ(reader.lost(), 1);
}

TEST(RowDrain, ACpuCaughtWritingKeepsItsRowsUntilItIsDone) {
  std::vector<lb_cpu> cpus(1);
  lb_lane& lane = cpus[0].account.lanes[0];
  std::vector<lb_row_table> tables(std::size_t{2} * LB_LANES);
  std::vector<lb_pooled_row> pool(2);
  tables[0].used = tables[0].places[5] = pool[1].taken = 1;
  pool[1].row.total = 42;
  lane.writes = 1;
  RowDrain drain(cpus, tables, pool);
  EXPECT_TRUE(drain.drain().empty());
  EXPECT_TRUE(drain.drain().empty());
  EXPECT_EQ(lane.half, 1);

  lane.writes = 2;
  const auto rows = drain.drain();
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].total, 42);
  EXPECT_EQ(pool[1].row.total + pool[1].taken + tables[0].places[5], 0);
}

}  // namespace
}  // namespace lockblame::bpf
