#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "agent/pipeline/fold.h"
#include "tests/unit/agent/pipeline/samples.h"

namespace lockblame::agent {
namespace {

std::vector<event::Row> rows_of(const std::vector<bpf::Sample>& samples,
                                const TraceOptions& options = {}) {
  Window window(options.split);
  for (const bpf::Sample& each : samples) window.add(each);
  const Presenter presenter = presenter_for(options);
  std::vector<event::Row> rows;
  for (const WindowRow& row : window.take()) {
    if (presenter.is_chosen(row.example)) rows.push_back(presenter.row(row, 10s));
  }
  Fold fold(options.min_wait);
  for (std::size_t i = 0; i < rows.size(); ++i) fold.add(i, rows[i]);
  std::vector<event::Row> sent;
  fold.for_each_row(
      options.max_rows, [&](std::size_t i) { return rows[i]; },
      [&](event::Row&& row) { sent.push_back(std::move(row)); });
  return sent;
}

TEST(Rows, TheExampleIsTheHeaviestWaitThatHasAStack) {
  std::vector samples{sample(2, 1, 3, 20ms), sample(2, 1, 3, 30ms), sample(2, 1, 3, 90ms)};
  samples[0].waiter->stack.frames = {"light"};
  samples[1].waiter->stack.frames = {"heavy"};
  const auto rows = rows_of(samples);
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].wait, (event::Wait{3, 140ms, 20ms, 90ms}));
  EXPECT_EQ(rows[0].waiter->stack[0], "heavy");
}

TEST(Rows, RelationFollowsTheHolder) {
  std::vector samples{sample(2, 1, 3, 40ms), sample(2, 1, 2, 30ms), sample(2, 1, 1, 20ms),
                      sample(2, 1, 0, 10ms)};
  samples[2].holder->kernel = true;
  std::string relations;
  for (const auto& row : rows_of(samples)) relations.append(word(row.relation)).append(" ");
  EXPECT_EQ(relations, "neighbour self kernel unknown ");
}

TEST(Rows, AStormDoesNotHideAQuietWaiter) {
  const auto rows = rows_of(
      {sample(2, 1, 0, 9s), sample(2, 2, 0, 8s), sample(3, 3, 0, 20ms), sample(4, 4, 0, 1ms)},
      {.max_rows = 2});
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(rows[0].lock()->name + rows[1].lock()->name, "lock1lock3");
  EXPECT_TRUE(rows[2].folded && !rows[2].lock() && rows[2].waiter->workload.name == "2.service");
  EXPECT_TRUE(rows[3].folded && !rows[3].waiter && rows[3].wait.total == 1ms);
}

TEST(Rows, HundredsOfChildCgroupsDoNotHideAnotherWorkload) {
  std::vector samples{sample(2, 7, 0, 20ms)};
  for (cgroup::Id child = 0; child < 300; ++child)
    samples.push_back(sample(kFirstChild + child, 1, 0, 10s));
  EXPECT_EQ(
      std::ranges::count(rows_of(samples), "lock7", [](auto& row) { return what_of(row.awaited); }),
      1);
}

TEST(Rows, HidingProcessesHidesTheLocksThatAreNamedAfterOne) {
  std::vector samples{sample(2, 1, 3, 2s), sample(2, 2, 3, 1s)};
  samples[0].lock->naming.instance = "postgres";
  samples[0].lock->is_instance_a_process = true;
  samples[1].lock->naming.instance = "orders.db";
  const auto rows = rows_of(samples, {.hide = {.process = true}});
  EXPECT_EQ(rows.at(0).lock()->instance + rows.at(1).lock()->instance, "orders.db");
}

TEST(Rows, FiltersChooseWaitersAndStillNameTheHolder) {
  TraceOptions options;
  options.filters.units.include = {"2.service"};
  options.filters.locks = {"*1"};
  const auto rows =
      rows_of({sample(2, 1, 3, 1s), sample(3, 1, 2, 1s), sample(2, 2, 3, 1s)}, options);
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].holder->workload.name, "3.service");
  EXPECT_EQ(rows[0].lock()->address, "");
}

TEST(Rows, AFullWindowLosesDetailAndNoTime) {
  Window window({});
  const std::size_t count = 2 * Window::kMostRows + 100;
  for (std::size_t i = 1; i <= count; ++i) window.add(sample(i, 1, 0, 1ms));
  EXPECT_EQ(window.overflowed(), count - Window::kMostRows);
  event::Wait sum;
  const auto rows = window.take();
  for (const WindowRow& row : rows) sum += row.wait;
  EXPECT_EQ(rows.size(), 2 * Window::kMostRows + 1);
  EXPECT_EQ(sum.total, count * 1ms);
}

TEST(Rows, FoldingConservesTotalsAndBoundsRows) {
  EXPECT_TRUE(rc::check([] {
    const auto below = [](std::uint64_t limit) {
      return *rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(0, limit));
    };
    std::vector<bpf::Sample> samples;
    event::Wait expected;
    for (auto left = below(80); left > 0; --left) {
      const bpf::Nanos time(1 + below(30'000'000));
      samples.push_back(sample(1 + below(8), below(8), below(4), time));
      expected += {1, time, time, time};
    }
    const TraceOptions options{.min_wait = bpf::Nanos(below(40'000'000)), .max_rows = below(6)};
    event::Wait sum;
    const auto rows = rows_of(samples, options);
    for (const auto& row : rows) sum += row.wait;
    RC_ASSERT(sum == expected);
    RC_ASSERT(options.max_rows == 0 || rows.size() <= 2 * options.max_rows + 1);
  }));
}

}  // namespace
}  // namespace lockblame::agent
