#include <gmock/gmock.h>

#include <future>

#include "output/event/json.h"
#include "output/sink/background_writer.h"
#include "output/sink/journal_fields.h"
#include "output/sink/spec.h"

namespace lockblame::sink {
namespace {

using namespace std::chrono_literals;
using namespace testing;
using Kind = Spec::Kind;

TEST(SinkSpec, ReadsEveryKey) {
  EXPECT_THAT(
      parse_specs("unix-listen,mode=600,group=adm,readers=2,types=stall+hang+status,buffer=4MiB"),
      ElementsAre(Spec{.kind = Kind::kUnixListen,
                       .path = "/run/lockblame/events.sock",
                       .types = {"stall", "hang", "status"},
                       .buffer_bytes = 4 << 20,
                       .mode = 0600,
                       .group = "adm",
                       .readers = 2}));
}

TEST(SinkSpec, GivesKeysToTheSinkBeforeThem) {
  EXPECT_THAT(parse_specs("journald,message=json, file:/a b:c=d,buffer=64k"),
              ElementsAre(Spec{.kind = Kind::kJournald, .json_message = true},
                          Spec{.kind = Kind::kFile, .path = "/a b:c=d", .buffer_bytes = 65536}));
}

TEST(SinkSpec, RefusesByNamingTheBadPart) {
  for (const std::string sink : {"", "syslog", "file", "file:", "unix-connect", "stdout:x"}) {
    EXPECT_THAT([&] { parse_specs(sink); },
                ThrowsMessage<std::invalid_argument>(StartsWith("'" + sink + "'")));
  }
  for (const std::string key : {"", "types=", "types=stalls", "buffer=0", "buffer=2G", "buffer=-1",
                                "buffer=1X", "buffer=18014398509481985K", "mode=888", "mode=1777",
                                "group=", "readers=0", "message=json"}) {
    EXPECT_THAT([&] { parse_specs("unix-listen," + key); },
                ThrowsMessage<std::invalid_argument>(StartsWith("'" + key + "'")));
  }
  EXPECT_NO_THROW(parse_specs("unix-connect:" + std::string(107, 'a')));
  EXPECT_THROW(parse_specs("unix-connect:" + std::string(108, 'a')), std::invalid_argument);
}

event::Event row_of(const event::Workload& waiter) {
  event::Row row{{.awaited = event::Lock{.name = "inode.i_rwsem"},
                  .relation = event::Relation::kNeighbour,
                  .waiter = event::Party{waiter},
                  .holder = event::Party{{.name = "ops/backup-1/tar",
                                          .k8s_namespace = "ops",
                                          .pod_name = "backup-1",
                                          .k8s_container = "tar"}}}};
  row.wait = {.count = 1, .total = 400ms};
  return {.message = "web waited", .body = row};
}

TEST(JournalFields, OfAnIncidentNameItsCulpritAndItsFellowVictims) {
  const event::Incident incident{
      .id = "1f",
      .ongoing = true,
      .awaited = event::Cause{event::CauseKind::kFuse},
      .waiter = {{.name = "web"}},
      .culprit = event::Party{{.name = "s3fs", .container_name = "s3fs"}},
      .via = {{{.name = "db"}}}};
  EXPECT_THAT(
      journal_fields({.body = incident}, false),
      IsSupersetOf({"LOCKBLAME_TYPE=incident", "LOCKBLAME_INCIDENT=1f", "LOCKBLAME_STATE=ongoing",
                    "LOCKBLAME_WHAT=fuse", "LOCKBLAME_WAITER=web", "LOCKBLAME_VIA=db",
                    "LOCKBLAME_CULPRIT=s3fs", "LOCKBLAME_CULPRIT_CONTAINER=s3fs"}));
}

TEST(JournalFields, NameBothParties) {
  const auto event = row_of({.name = "web",
                             .container_id = std::string(64, 'a'),
                             .container_name = "web",
                             .unit = "web.service"});
  EXPECT_THAT(
      journal_fields(event, false),
      UnorderedElementsAreArray<Matcher<std::string>>(
          {"SYSLOG_IDENTIFIER=lockblame", "PRIORITY=6", "MESSAGE=web waited",
           "MESSAGE_ID=a3c1f1c374844511963faf8e51f07b55", "CONTAINER_NAME=web",
           "CONTAINER_ID=aaaaaaaaaaaa", "LOCKBLAME_TYPE=contention", "LOCKBLAME_LOCK=inode.i_rwsem",
           "LOCKBLAME_RELATION=neighbour", "LOCKBLAME_WAIT_NS=400000000",
           "LOCKBLAME_JSON=" + event::to_json(event), "LOCKBLAME_WAITER=web",
           "LOCKBLAME_WAITER_CONTAINER=web", "LOCKBLAME_WAITER_UNIT=web.service",
           "LOCKBLAME_HOLDER=ops/backup-1/tar", "LOCKBLAME_HOLDER_CONTAINER=tar",
           "LOCKBLAME_HOLDER_POD=backup-1", "LOCKBLAME_HOLDER_NAMESPACE=ops"}));
}

TEST(JournalFields, CarryTheJsonOnce) {
  const auto fields = journal_fields(row_of({}), true);
  EXPECT_THAT(fields, Contains(StartsWith("MESSAGE=")).Times(1));
  EXPECT_THAT(fields, Contains("MESSAGE=" + event::to_json(row_of({}))));
  EXPECT_THAT(fields, Each(Not(StartsWith("LOCKBLAME_JSON="))));
}

TEST(JournalFields, NeverBlameASuspect) {
  const event::Event stall{.warning = true,
                           .body = event::LongWait{{.waiter = event::Party{},
                                                    .suspect = event::Party{{.name = "reader"}}}}};
  EXPECT_THAT(journal_fields(stall, false),
              AllOf(Contains("PRIORITY=4"), Each(Not(StartsWith("LOCKBLAME_HOLDER")))));
}

TEST(JournalFields, ANameCannotAddAField) {
  EXPECT_THAT(journal_fields(row_of({.name = "x\nPRIORITY=0"}), false),
              AllOf(Contains("LOCKBLAME_WAITER=x\\x0aPRIORITY=0"), Each(Not(HasSubstr("\n")))));
}

TEST(JournalFields, AChosenIdCannotPassForAContainerOfTheHost) {
  EXPECT_THAT(journal_fields(row_of({.container_id = "chosen", .outer_id = "outer"}), false),
              Contains("CONTAINER_ID=outer"));
  const event::Workload in_session{
      .name = "user@1000.service/chosen", .container_id = "chosen", .unit = "user@1000.service"};
  EXPECT_THAT(journal_fields(row_of(in_session), false), Each(Not(StartsWith("CONTAINER_ID="))));
}

// A destination whose write() blocks until the test makes `released` ready.
struct Stuck : Destination {
  Refusal write(const std::string& /*record*/) override {
    entered.set_value();
    released.wait();
    return {};
  }
  ~Stuck() override { destroyed.set_value(); }

  std::promise<void> entered, destroyed;
  std::future<void> released;
};

TEST(BackgroundWriter, NothingWaitsForAWriteThatIsStuck) {
  auto stuck = std::make_unique<Stuck>();
  std::promise<void> release;
  stuck->released = release.get_future();
  const auto entered = stuck->entered.get_future();
  const auto destroyed = stuck->destroyed.get_future();
  {
    BackgroundWriter writer(std::move(stuck), 10, [](const std::string&) {});
    writer.offer("12345");
    entered.wait();
    for (int i = 0; i < 3; ++i) writer.offer("12345");
    writer.reopen();
    EXPECT_EQ(writer.tally().queued, 2);
    EXPECT_EQ(writer.tally().dropped, 2);
  }
  release.set_value();
  EXPECT_EQ(destroyed.wait_for(60s), std::future_status::ready);
}

}  // namespace
}  // namespace lockblame::sink
