// Incidents on file locks, pipes and mutexes, whose holders can be stuck in turn.
#include <gmock/gmock.h>

#include "tests/unit/output/sample_judge.h"

namespace lockblame::analysis {
namespace {

using event::CauseKind;
using testing::ElementsAre;
using testing::HasSubstr;

event::Party stuck_on(const std::string& name, CauseKind kind) {
  event::Party stuck = samples::party(name);
  stuck.cause = event::Cause{kind};
  return stuck;
}

event::LongWait hang_of_web(CauseKind kind, std::optional<event::Party> holder) {
  event::LongWait hang = samples::stall(std::string(word(kind)), true, std::chrono::seconds(5));
  hang.awaited = event::Cause{kind};
  hang.relation = !holder                          ? event::Relation::kUnknown
                  : holder->workload.name == "web" ? event::Relation::kSelf
                                                   : event::Relation::kNeighbour;
  hang.holder = std::move(holder);
  return hang;
}

TEST(Blockers, ThreadsBehindTheirOwnStuckThreadAreOneIncidentWithItsCause) {
  event::LongWait queue =
      hang_of_web(CauseKind::kProgramLock, stuck_on("web", CauseKind::kProgramLock));
  queue.via = {stuck_on("web", CauseKind::kNfs)};
  EXPECT_THAT(samples::gists_of(samples::judged({queue, hang_of_web(CauseKind::kNfs, {})})),
              ElementsAre("web nfs"));
  EXPECT_THAT(samples::gists_of(samples::judged({queue, hang_of_web(CauseKind::kDisk, {})})),
              testing::UnorderedElementsAre("web disk", "web program-lock"));
}

TEST(Blockers, TheEndOfATrailIsOnlyASuspectAndARemoteOneIsNotEvenThat) {
  event::LongWait hang = hang_of_web(CauseKind::kPipe, stuck_on("shim", CauseKind::kPipe));
  hang.via = {stuck_on("daemon", CauseKind::kPipe)};
  hang.via.back().cause->server = "10.0.0.5:514";
  const auto remote = samples::judged({hang});
  EXPECT_THAT(samples::gists_of(remote), ElementsAre("web pipe"));
  EXPECT_THAT(remote.at(0).finding.blame, HasSubstr("10.0.0.5:514"));
  hang.root_suspect = samples::party("receiver");
  EXPECT_THAT(samples::gists_of(samples::judged({hang})), ElementsAre("web pipe receiver?"));
}

}  // namespace
}  // namespace lockblame::analysis
