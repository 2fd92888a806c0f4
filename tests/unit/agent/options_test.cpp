#include <gmock/gmock.h>

#include "agent/options/command_line.h"
#include "agent/options/tables.h"
#include "agent/options/values.h"

namespace lockblame::agent {
namespace {

using namespace std::chrono_literals;
using namespace testing;

TEST(Duration, ReadsWhatPeopleType) {
  const std::pair<const char*, std::chrono::nanoseconds> cases[] = {
      {"0", 0s},      {"0s", 0s},      {"7ns", 7ns},     {"250us", 250us}, {"250µs", 250us},
      {"10ms", 10ms}, {"10 ms", 10ms}, {"1.5s", 1500ms}, {".1s", 100ms},   {"4.35s", 4350ms},
      {"2m", 2min},   {"2min", 2min},  {"1h30m", 90min}, {"1m 30s", 90s},  {"3650d", 87600h}};
  for (const auto& [text, duration] : cases) EXPECT_EQ(parse_duration(text), duration) << text;
}

TEST(Duration, RefusesWhatIsUnclearOrTooLong) {
  for (const std::string text : {"", "5", "s", "-1s", "1,5s", "1.2.3s", "1e3s", "infs", "1s5", "2M",
                                 "3651d", "99999999999999999999999999s"}) {
    EXPECT_THAT([&] { parse_duration(text); },
                ThrowsMessage<std::invalid_argument>(StartsWith("'" + text + "'")));
  }
}

TEST(Kind, TakesPerfsSpellings) {
  EXPECT_EQ(parse_lock_kind("rwsem"), (LockKind{"rwsem", ""}));
  EXPECT_EQ(parse_lock_kind("rwsem:write"), (LockKind{"rwsem", "write"}));
  EXPECT_EQ(parse_lock_kind("rwlock:W"), (LockKind{"rwlock", "write"}));
  EXPECT_EQ(parse_lock_kind("pcpu-sem:R"), (LockKind{"percpu-rwsem", "read"}));
  EXPECT_EQ(parse_lock_kind("rtmutex"), (LockKind{"rt-mutex", ""}));
  for (const auto* text : {"futex", "mutex:write", "rwsem:", "rwsem:both"}) {
    EXPECT_THROW(parse_lock_kind(text), std::invalid_argument) << text;
  }
}

TEST(ListenAddress, IsNumericOrLocalhost) {
  EXPECT_EQ(parse_listen_address("localhost:1"), (ListenAddress{"127.0.0.1", 1}));
  EXPECT_EQ(parse_listen_address("[::1]:65535"), (ListenAddress{"::1", 65535}));
  EXPECT_EQ(parse_listen_address(":9464"), (ListenAddress{"0.0.0.0", 9464}));
  for (const auto* text : {"9464", "node:9464", "::1:9464", ":0", ":65536", "127.0.0.1:"}) {
    EXPECT_THROW(parse_listen_address(text), std::invalid_argument) << text;
  }
}

class Options : public Test {
 protected:
  void TearDown() override {
    for (const auto& option : command_.options) unsetenv(variable_name(option).c_str());
  }

  void read(const std::vector<std::string>& arguments) {
    configure(command_, parse_command_line(command_, arguments).flags);
  }

  void read_toml(std::string_view text) {
    apply_settings(command_.options, parse_config(command_.options, text, "my.toml"));
  }

  RunOptions run_;
  Filters& filters_ = run_.trace.filters;
  Command command_{.name = "run", .options = run_options(run_), .takes_config = true};
};

TEST_F(Options, FiltersRepeatAndTakeLists) {
  read({"--pod", "a,b", "--pod=[cd]", "--exclude-pod", "e", "--cpu", "0-2,8", "--cpu=1",
        "--exclude-cgroup-id=18446744073709551615", "--hide", "stack, holder"});
  EXPECT_THAT(filters_.pods.include, ElementsAre("a", "b", "[cd]"));
  EXPECT_THAT(filters_.pods.exclude, ElementsAre("e"));
  EXPECT_THAT(filters_.cpus, ElementsAre(0, 1, 2, 8));
  EXPECT_THAT(filters_.cgroup_ids.exclude, ElementsAre(UINT64_MAX));
  EXPECT_THAT(run_.trace.hide, FieldsAre(false, true, false, true));
}

TEST_F(Options, AFlagBeatsAVariableWhichBeatsTheFile) {
  setenv("LOCKBLAME_INTERVAL", "2s", 1);
  setenv("LOCKBLAME_MIN_WAIT", "2ms", 1);
  setenv("LOCKBLAME_UNIT", "from-variable", 1);
  setenv("LOCKBLAME_MAX_ROWS", "", 1);
  read({"--config", (TESTS_DIR "/unit/agent/options.toml"), "--interval=9s", "--interval=1s",
        "--pod=from-flag", "--show-addresses=false"});
  EXPECT_EQ(run_.trace.interval, 1s);
  EXPECT_EQ(run_.trace.min_wait, 2ms);
  EXPECT_EQ(run_.trace.max_rows, 3);
  EXPECT_FALSE(run_.trace.show_addresses);
  EXPECT_THAT(filters_.pods.include, ElementsAre("from-flag"));
  EXPECT_THAT(filters_.units.include, ElementsAre("from-variable"));
  EXPECT_THAT(filters_.pids, ElementsAre(1, 2));
  EXPECT_EQ(run_.outputs.size(), 2);
}

TEST_F(Options, AFileReadsTheSameHoweverItWasSaved) {
  read_toml("\xEF\xBB\xBFstall = 0\r\n\r\n# note\r\npod = [\r\n  'a',\r\n  \"b\",\r\n]");
  EXPECT_EQ(run_.trace.stall, 0s);
  EXPECT_THAT(filters_.pods.include, ElementsAre("a", "b"));
}

TEST_F(Options, AFilesMistakesAreToldByLine) {
  const std::pair<const char*, const char*> cases[] = {
      {"\nmin_wait = '1s'", "my.toml:2: unknown key 'min_wait'; the nearest is 'min-wait'"},
      {"outputs = []", "my.toml:1: unknown key 'outputs'; the nearest is 'output'"},
      {"\n\ninterval = 10", "my.toml:3: interval: '10' is not a duration"},
      {"interval = 10s", "my.toml:1: not TOML"},
      {"stall = ['1s']", "my.toml:1: stall: give one value"},
      {"pod = [['a']]", "my.toml:1: pod: give a string"},
      {"pod = \"a\\u0000\"", "my.toml:1: pod: a value holds a NUL"},
      {"[run]\nstall = 0", "my.toml:1: 'run' is a table"},
      {"check-config = true", "my.toml:1: unknown key"}};
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { read_toml(mistake.first); },
                ThrowsMessage<std::invalid_argument>(StartsWith(mistake.second)));
  }
}

TEST_F(Options, OperandsAreKeptApartAtTheDashes) {
  command_.operands = "[FILE...]";
  const auto line = parse_command_line(
      command_, {"a", "--pod", "web", "-", "--show-addresses", "[b]", "--", "ls", "--help", "--"});
  EXPECT_THAT(line.operands.plain, ElementsAre("a", "-", "[b]"));
  EXPECT_THAT(line.operands.after_dashes, ElementsAre("ls", "--help", "--"));
}

}  // namespace
}  // namespace lockblame::agent
