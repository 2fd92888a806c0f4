#include <sys/stat.h>

#include "output/sink/history.h"
#include "sink_fixture.h"

namespace lockblame::sink {
namespace {

using testing::ElementsAre;
using ListeningSink = SinkTest;

TEST_F(ListeningSink, GivesEachReaderAllSinceItConnected) {
  open("unix-listen:socket");
  publish(1);
  Peer early, late;
  early.connect("socket");
  early.stop_sending();
  publish(1);
  loop_.poll();
  late.connect("socket");
  publish(1);
  EXPECT_THAT(numbers_in(early.text()), ElementsAre(2, 3));
  EXPECT_THAT(numbers_in(late.text()), ElementsAre(3));
  EXPECT_EQ(sinks_->tally().dropped, 0);
}

TEST_F(ListeningSink, SendsItsLastMinuteToAReaderThatAsks) {
  open("unix-listen:socket");
  publish(2);
  Peer asking;
  asking.take_name(std::string(kAsksForHistory) + std::to_string(getpid()));
  asking.connect("socket");
  publish(1);
  EXPECT_THAT(numbers_in(asking.text()), ElementsAre(1, 2, 3));
}

TEST(History, KeepsAMinuteWithinItsBytes) {
  History history(10);
  const History::Instant start;
  for (const char* text : {"aaaa", "bbbb", "cccc"})
    history.add(std::make_shared<std::string>(text), start);
  Backlog early(100), late(100);
  history.replay(early, start + std::chrono::seconds(59));
  history.replay(late, start + std::chrono::seconds(61));
  EXPECT_EQ(std::tuple(early.size(), *early.front(), late.size()), std::tuple(2, "bbbb", 0));
}

TEST_F(ListeningSink, AStuckReaderLosesWholeEventsAndCostsAnotherNone) {
  open("unix-listen:socket,buffer=16K");
  Peer stuck, keen;
  stuck.connect("socket");
  keen.connect("socket");
  while (sinks_->tally().dropped < 10) {
    publish(1);
    keen.text();
  }
  ASSERT_TRUE(drains_into(stuck));
  publish(1);
  const auto all = numbers_in(keen.text());
  EXPECT_EQ(all, from_to(1, all.size()));
  auto with_gap = from_to(1, all.size() - 11);
  with_gap.push_back(all.size());
  EXPECT_EQ(numbers_in(stuck.text()), with_gap);
}

TEST_F(ListeningSink, TurnsAwayReadersPastTheCapUntilOneLeaves) {
  open("unix-listen:socket,readers=1");
  Peer first, second, third;
  first.connect("socket");
  second.connect("socket");
  publish(1);
  EXPECT_EQ(second.text(), "");
  EXPECT_TRUE(second.ended);
  first.close();
  loop_.poll();
  third.connect("socket");
  publish(1);
  EXPECT_THAT(numbers_in(third.text()), ElementsAre(2));
}

TEST_F(ListeningSink, SetsModeAndGroupAndRemovesItsSocket) {
  const gid_t group = geteuid() == 0 ? 4711 : getegid();
  open("unix-listen:socket,mode=0604,group=" + std::to_string(group));
  struct stat file{};
  ASSERT_EQ(stat("socket", &file), 0);
  EXPECT_EQ(file.st_mode & 0777, 0604);
  EXPECT_EQ(file.st_gid, group);
  sinks_.reset();
  EXPECT_FALSE(std::filesystem::exists("socket"));
}

TEST_F(ListeningSink, ReplacesOnlyAStaleSocket) {
  std::ofstream("file") << "precious";
  EXPECT_THROW(open("unix-listen:file"), std::invalid_argument);
  EXPECT_EQ(contents("file"), "precious");

  Peer other_agent;
  other_agent.listen("socket");
  EXPECT_THROW(open("unix-listen:socket"), std::runtime_error);
  Peer().connect("socket");

  other_agent.close();
  open("unix-listen:socket");
  Peer().connect("socket");
}

TEST_F(ListeningSink, LeavesASuccessorsSocketAlone) {
  open("unix-listen:socket");
  std::filesystem::remove("socket");
  Peer successor;
  successor.listen("socket");
  sinks_.reset();
  EXPECT_TRUE(std::filesystem::is_socket("socket"));
}

class ConnectingSink : public SinkTest {
 protected:
  int connection_to(const Peer& shipper) {
    int descriptor = -1;
    EXPECT_TRUE(eventually([&] { return (descriptor = shipper.accept()) >= 0; }));
    return descriptor;
  }
};

TEST_F(ConnectingSink, KeepsTheOldestEventsForAShipperThatComesLate) {
  open("unix-connect:shipper,buffer=8K");
  publish(100);
  ASSERT_TRUE(is_told("unix-connect:shipper: cannot connect"));
  const auto tally = sinks_->tally();
  EXPECT_GT(tally.dropped, 0);
  EXPECT_EQ(tally.queued + tally.dropped, 100);
  Peer shipper;
  shipper.listen("shipper");
  Peer stream(connection_to(shipper));
  ASSERT_TRUE(drains_into(stream));
  EXPECT_EQ(numbers_in(stream.text()), from_to(1, tally.queued));
}

TEST_F(ConnectingSink, LosesNothingWhenAnIdleConnectionIsClosed) {
  Peer shipper;
  shipper.listen("shipper");
  open("unix-connect:shipper");
  Peer(connection_to(shipper)).close();
  publish(3);  // the sink has not yet noticed that the shipper closed the connection
  Peer stream(connection_to(shipper));
  ASSERT_TRUE(drains_into(stream));
  EXPECT_EQ(numbers_in(stream.text()), from_to(1, 3));
}

TEST_F(ConnectingSink, SendsItsQueuedEventsOnANewConnection) {
  Peer shipper;
  shipper.listen("shipper");
  open("unix-connect:shipper");
  Peer stuck(connection_to(shipper));
  std::uint64_t published = 0;
  for (; sinks_->tally().queued < 5; ++published) publish(1);
  stuck.close();
  Peer stream(connection_to(shipper));
  ASSERT_TRUE(drains_into(stream));
  EXPECT_EQ(numbers_in(stream.text()), from_to(published - 4, published));
}

}  // namespace
}  // namespace lockblame::sink
