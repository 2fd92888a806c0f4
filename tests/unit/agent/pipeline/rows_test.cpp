#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "agent/pipeline/fold.h"
#include "tests/unit/agent/pipeline/samples.h"

namespace lockblame::agent {
namespace {

std::vector<event::Contention> rows_of(const std::vector<bpf::Sample>& samples,
                                       const TraceOptions& options = {}) {
  Window window(options.split);
  for (const bpf::Sample& each : samples) window.add(each);
  const Presenter presenter = presenter_for(options);
  std::vector<event::Contention> rows;
  for (const Row& row : window.take()) {
    if (presenter.is_chosen(row.example)) rows.push_back(presenter.contention(row, 10s));
  }
  Fold fold(options.min_wait, options.max_rows);
  for (std::size_t i = 0; i < rows.size(); ++i) fold.add(i, rows[i]);
  return fold.rows([&](std::size_t i) { return rows[i]; });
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
  for (const auto& row : rows_of(samples)) relations.append(row.relation).append(" ");
  EXPECT_EQ(relations, "neighbour self kernel unknown ");
}

TEST(Rows, AStormDoesNotHideAQuietWaiter) {
  const auto rows = rows_of(
      {sample(2, 1, 0, 9s), sample(2, 2, 0, 8s), sample(3, 3, 0, 20ms), sample(4, 4, 0, 1ms)},
      {.max_rows = 2});
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(rows[0].lock->name + rows[1].lock->name, "lock1lock3");
  EXPECT_TRUE(rows[2].folded && !rows[2].lock && rows[2].waiter->workload.name == "2.service");
  EXPECT_TRUE(rows[3].folded && !rows[3].waiter && rows[3].wait.total == 1ms);
}

TEST(Rows, FiltersChooseWaitersAndStillNameTheHolder) {
  TraceOptions options;
  options.filters.units.include = {"2.service"};
  options.filters.locks = {"*1"};
  const auto rows =
      rows_of({sample(2, 1, 3, 1s), sample(3, 1, 2, 1s), sample(2, 2, 3, 1s)}, options);
  ASSERT_EQ(rows.size(), 1);
  EXPECT_EQ(rows[0].holder->workload.name, "3.service");
  EXPECT_EQ(rows[0].lock->address, "");
}

TEST(Rows, AFullWindowLosesDetailAndNoTime) {
  Window window({});
  const std::size_t count = 2 * Window::kMostRows + 100;
  for (std::size_t i = 1; i <= count; ++i) window.add(sample(i, 1, 0, 1ms));
  EXPECT_EQ(window.overflowed(), count - Window::kMostRows);
  event::Wait sum;
  const auto rows = window.take();
  for (const Row& row : rows) sum += row.wait;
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
