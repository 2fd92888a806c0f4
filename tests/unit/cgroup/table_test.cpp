#include "cgroup/tree/table.h"

#include <gtest/gtest.h>

#include "tests/unit/cgroup/fake_host.h"

namespace lockblame::cgroup {
namespace {

using namespace std::chrono_literals;

constexpr Table::Instant kNever = Table::Instant::max();

class Tables : public testing::Test {
 protected:
  void add(Id id, const std::string& path) {
    Identity identity = identify_path(path);
    identity.id = id;
    table_.add(std::move(identity), now_);
  }

  // Acts as the thread that reads runtimes' files. Each cgroup whose name is due to be looked up
  // gets `name`, or a failed look-up if `name` is empty. Returns how many cgroups were due.
  std::size_t answer(const std::string& name) {
    const auto due = table_.take_due(now_);
    for (const Sighting& one : due) {
      table_.set_names(one.id,
                       name.empty()
                           ? Naming{describe(place(one.path)), Source::kPath, true}
                           : Naming{{{.name = name, .cgroup_path = one.path}}, Source::kRuntime},
                       now_);
    }
    return due.size();
  }

  std::string name(Id id) { return table_.find(id, now_)->name; }

  Table table_{{.keep_dead = 5min, .max_dead = 3, .max_cgroups = 5}};
  Table::Instant now_{1h};
};

TEST_F(Tables, CgroupsThatDiedAtOnePathShareMemoryAndKeepTheirIds) {
  for (const Id id : {7, 8, 9}) {
    add(id, "/system.slice/job.service");
    table_.remove(id, now_);
  }
  const auto rows = table_.rows();
  EXPECT_EQ(rows.at(0).identity, rows.at(1).identity);
  EXPECT_EQ(rows.at(0).identity, rows.at(2).identity);
  for (const Id id : {7, 8, 9}) {
    EXPECT_EQ(table_.find(id, now_)->id, id);
    EXPECT_EQ(name(id), "job.service");
  }
}

TEST_F(Tables, ContainersThatDiedAtOnePathShareOnlyIfTheirNamesAreTheSame) {
  for (const auto& [id, given] : {std::pair(7, "first"), {8, "second"}, {9, "second"}}) {
    add(id, "/docker/" + std::string(64, 'a'));
    table_.remove(id, now_);
    answer(given);
  }
  std::set<const Identity*> distinct;
  for (const auto& row : table_.rows()) distinct.insert(row.identity.get());
  EXPECT_EQ(distinct.size(), 2);
  EXPECT_EQ(name(7), "first");
  EXPECT_EQ(name(8), "second");
  EXPECT_EQ(table_.find(9, now_)->id, 9);
}

TEST_F(Tables, ACgroupKnowsThoseAboveItNowAndNotTheirForerunners) {
  add(2, "/a");
  table_.remove(2, now_);
  add(3, "/a");
  add(4, "/a/b");
  table_.forget_dead(now_ + 1h);
  add(5, "/a/b" + docker_scope(kA).substr(docker_scope(kA).rfind('/')));
  answer("web");
  EXPECT_EQ(table_.find(5, now_)->ancestors, (std::vector<Id>{3, 4}));
}

TEST_F(Tables, ThePathAnswersUntilTheNamesCome) {
  add(7, docker_scope(kA));
  EXPECT_EQ(name(7), "aaaaaaaaaaaa");
  EXPECT_TRUE(table_.find(7, now_)->pending);
  answer("web");
  add(7, docker_scope(kA));
  EXPECT_EQ(name(7), "web");
  EXPECT_FALSE(table_.find(7, now_)->pending);
  EXPECT_EQ(table_.next_due(), kNever);
}

TEST_F(Tables, AUnitNeedsNoFile) {
  add(7, "/system.slice/backup.service");
  EXPECT_EQ(table_.next_due(), kNever);
}

TEST_F(Tables, AMissingNameIsRetriedForAWhileThenOnlyOnUse) {
  add(7, docker_scope(kA));
  const auto start = now_;
  for (; answer("") == 1 && table_.next_due() != kNever;) now_ = table_.next_due();
  EXPECT_EQ(now_ - start, 12700ms);
  now_ += 1h;
  EXPECT_EQ(answer("web"), 0);
  name(7);
  answer("web");
  EXPECT_EQ(name(7), "web");
}

TEST_F(Tables, UseBringsARenameButNeverLosesAName) {
  add(7, docker_scope(kA));
  answer("web");
  for (const char* found : {"shop", ""}) {
    now_ += 1min;
    name(7);
    EXPECT_EQ(answer(found), 1);
    EXPECT_EQ(name(7), "shop");
  }
}

TEST_F(Tables, ACgroupThatDiedAtOnceIsStillNamedForAWhile) {
  add(7, docker_scope(kA));
  table_.remove(7, now_);
  answer("web");
  EXPECT_FALSE(table_.contains(7));
  table_.forget_dead(now_ + 5min - 1ns);
  EXPECT_EQ(name(7), "web");
  table_.forget_dead(now_ + 5min);
  EXPECT_TRUE(table_.rows().empty());
}

TEST_F(Tables, TheDeadAreBoundedInNumber) {
  for (Id id = 10; id < 1000; ++id) {
    add(id, docker_scope(kA));
    table_.remove(id, now_);
  }
  EXPECT_EQ(table_.rows().size(), 3);
  EXPECT_EQ(answer("web"), 3);
  EXPECT_EQ(name(999), "web");
}

TEST_F(Tables, PastItsLimitItTakesOnlyWhatIsAskedFor) {
  for (Id id = 10; id < 20; ++id) add(id, "/batch");
  EXPECT_EQ(table_.rows().size(), 5);
  EXPECT_EQ(name(19), "cgroup:19");
  add(19, "/batch");
  EXPECT_EQ(name(19), "/batch");
  EXPECT_FALSE(table_.has_strangers());
}

TEST_F(Tables, AScanBuriesOnlyWhatItCouldHaveSeen) {
  add(7, "/gone");
  add(8, "/kept");
  name(6);
  const auto scan_start = now_ += 1s;
  EXPECT_TRUE(table_.confirm({8, "/kept"}, now_));
  add(9, "/made-meanwhile");
  table_.remove_unseen(scan_start, now_);
  EXPECT_FALSE(table_.contains(7));
  EXPECT_TRUE(table_.contains(8) && table_.contains(9));
  EXPECT_FALSE(table_.find(6, now_)->pending);
  EXPECT_FALSE(table_.has_strangers());
}

TEST_F(Tables, ALateSightingNamesTheDeadButDoesNotRaiseThem) {
  table_.remove(7, now_);
  add(7, "/brief");
  EXPECT_EQ(name(7), "/brief");
  EXPECT_FALSE(table_.contains(7));
}

}  // namespace
}  // namespace lockblame::cgroup
