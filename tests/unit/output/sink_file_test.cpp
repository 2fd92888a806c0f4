#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "sink_fixture.h"

namespace lockblame::sink {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using FileSink = SinkTest;

// Limits the size of the files that this process writes, for as long as the object exists. A write
// past the limit is cut short, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }

 private:
  rlimit before_{};
};

TEST_F(FileSink, AppendsToWhatIsThere) {
  std::ofstream("events") << event::to_json(status_event(7)) << "\n";
  open("file:events");
  publish(2);
  ASSERT_TRUE(drains());
  EXPECT_THAT(numbers_in(contents("events")), ElementsAre(7, 1, 2));
}

TEST_F(FileSink, NeverJoinsAnEventToACutLine) {
  std::ofstream("events") << "{\"cut";
  open("file:events");
  publish(1);
  ASSERT_TRUE(drains());
  EXPECT_EQ(contents("events"), "{\"cut\n" + event::to_json(status_event(1)) + "\n");
}

TEST_F(FileSink, NumbersOnlyTheTypesThatItTakes) {
  open("file:some,types=status,file:all");
  publish(1);
  sinks_->publish({.body = event::Row{}});
  publish(1);
  ASSERT_TRUE(drains());
  EXPECT_THAT(numbers_in(contents("some")), ElementsAre(1, 2));
  EXPECT_THAT(contents("all"), HasSubstr("\"seq\":3"));
}

TEST_F(FileSink, FollowsARotation) {
  open("file:events");
  publish(2);
  ASSERT_TRUE(drains());
  std::filesystem::rename("events", "events.1");
  sinks_->reopen();
  publish(1);
  ASSERT_TRUE(drains());
  EXPECT_THAT(numbers_in(contents("events.1")), ElementsAre(1, 2));
  EXPECT_THAT(numbers_in(contents("events")), ElementsAre(3));
}

TEST_F(FileSink, KeepsEventsWhileItsFolderIsGone) {
  std::filesystem::create_directory("logs");
  open("file:logs/events");
  std::filesystem::remove_all("logs");
  sinks_->reopen();
  publish(3);
  ASSERT_TRUE(is_told("file:logs/events: cannot open: No such file"));
  std::filesystem::create_directory("logs");
  ASSERT_TRUE(drains());
  EXPECT_EQ(numbers_in(contents("logs/events")), from_to(1, 3));
}

TEST_F(FileSink, LeavesNoHalfLineOnAFullDiskAndRecovers) {
  const auto line_bytes = event::to_json(status_event(1)).size() + 1;
  open("file:events");
  {
    const FileSizeLimit full(2 * line_bytes + 100);
    publish(5);
    EXPECT_TRUE(is_told("cannot write"));
  }
  ASSERT_TRUE(drains());
  EXPECT_EQ(numbers_in(contents("events")), from_to(1, 5));
  EXPECT_TRUE(is_told("writing again"));
}

TEST_F(FileSink, DropsWholeEventsBehindAFullPipeAndSparesTheOthers) {
  mkfifo("pipe", 0600);
  Peer reader(::open("pipe", O_RDONLY | O_NONBLOCK));
  open("file:pipe,buffer=8K,file:events");
  publish(500);
  const auto dropped = sinks_->tally().dropped;
  EXPECT_GT(dropped, 0);
  ASSERT_TRUE(drains_into(reader));
  publish(1);
  ASSERT_TRUE(drains_into(reader));
  EXPECT_EQ(numbers_in(reader.text()).size(), 501 - dropped);
  EXPECT_EQ(numbers_in(reader.text()).back(), 501);
  EXPECT_EQ(numbers_in(contents("events")), from_to(1, 501));
  EXPECT_TRUE(is_told("file:pipe: the buffer is full"));
}

TEST_F(FileSink, HasRoomForAnIncidentWhenOtherEventsAreBeingDropped) {
  mkfifo("pipe", 0600);
  open("file:pipe,buffer=8K");
  publish(500);
  const auto dropped = sinks_->tally().dropped;
  EXPECT_GT(dropped, 0);
  sinks_->publish({.message = std::string(2000, 'm'), .body = event::Incident{.id = "last"}});
  EXPECT_EQ(sinks_->tally().dropped, dropped);
  EXPECT_TRUE(
      eventually([&] { return sinks_->failing() == std::vector<std::string>{"file:pipe"}; }));
  Peer reader(::open("pipe", O_RDONLY | O_NONBLOCK));
  ASSERT_TRUE(drains_into(reader));
  EXPECT_THAT(reader.text(), HasSubstr(R"("id":"last")"));
}

TEST_F(FileSink, HoldsTheFullestWindowByDefault) {
  constexpr int kMostRows = 202;
  mkfifo("pipe", 0600);
  open("file:pipe");
  event::Event largest = status_event();
  largest.message.append(event::kMaxEventBytes - event::to_json(largest).size() - 10, 'm');
  ASSERT_GT(event::to_json(largest).size() * kMostRows, 1'600'000);
  for (int row = 0; row < kMostRows; ++row) sinks_->publish(largest);
  EXPECT_EQ(sinks_->tally().dropped, 0);
}

TEST_F(FileSink, WaitsForANamedPipesReader) {
  mkfifo("pipe", 0600);
  open("file:pipe");
  publish(2);
  Peer reader(::open("pipe", O_RDONLY | O_NONBLOCK));
  ASSERT_TRUE(drains_into(reader));
  EXPECT_EQ(numbers_in(reader.text()), from_to(1, 2));
}

TEST_F(FileSink, RefusesPlacesThatCannotWork) {
  const auto refusal = [&](std::string_view specs) -> std::string {
    try {
      open(specs);
      return "accepted";
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
  };
  EXPECT_THAT([&] { open("file:absent/events"); },
              testing::ThrowsMessage<std::runtime_error>(
                  StartsWith("file:absent/events: there is no folder")));
  EXPECT_EQ(refusal("file:."), "file:.: that is a folder");
  EXPECT_EQ(refusal("file:a,file:./a"), "file:./a: another sink writes there too");
  EXPECT_EQ(refusal("stdout,stdout"), "stdout: another sink writes there too");
  EXPECT_TRUE(std::filesystem::is_empty("."));
}

}  // namespace
}  // namespace lockblame::sink
