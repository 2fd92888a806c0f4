// Checks that the folders of bpf/probes include each other only in layers. Also checks the names of
// the kinds of lock, and that the manual's table of features matches the code's.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <regex>

#include <fmt/format.h>

#include "bpf/symbols/lock.h"
#include "bpf/tracer/features.h"

namespace lockblame::bpf {
namespace {

const std::filesystem::path kProject = TESTS_DIR "/..";

std::string contents_of(const std::filesystem::path& file) {
  std::ifstream text(file);
  return {std::istreambuf_iterator<char>(text), {}};
}

// The layer of a path below bpf/probes, where 0 is the lowest. A file may include only its own
// layer and lower ones. Files that are not listed, such as lockblame.bpf.c, form the highest layer.
std::ptrdiff_t layer_of(const std::filesystem::path& below_probes) {
  const std::vector<std::string> layers{"kernel", "arch",    "kinds.h",
                                        "ledger", "holders", "sources"};
  return std::ranges::find(layers, below_probes.begin()->string()) - layers.begin();
}

TEST(Shape, AFolderIncludesOnlyThoseBelowIt) {
  const auto probes = kProject / "bpf" / "probes";
  const std::regex include(R"re(#include "(bpf/probes/)?([^"]*)")re");
  int includes = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(probes)) {
    if (!file.is_regular_file()) continue;
    const std::string text = contents_of(file);
    const auto name = file.path().lexically_relative(probes);
    for (std::sregex_iterator each(text.begin(), text.end(), include), end; each != end; ++each) {
      EXPECT_LE(layer_of(each->str(2)), layer_of(name)) << name << " has " << each->str();
      EXPECT_FALSE(name.parent_path() == "ledger" && each->str(2) == "kinds.h") << name;
      ++includes;
    }
    if (name.parent_path() == "arch") continue;
    EXPECT_THAT(text, testing::Not(testing::HasSubstr("__sync_"))) << name;
  }
  EXPECT_GT(includes, 40);
}

TEST(Shape, EachOfTheKernelsFlagsHasItsKind) {
  std::vector<std::string> kinds;
  for (const unsigned flags : {0, 1, 2, 3, 4, 5, 8, 10, 12, 18, 20, 32, 33}) {
    kinds.push_back(fmt::format("{}:{}", kind_of(flags), mode_of(flags)));
  }
  EXPECT_THAT(kinds, testing::ElementsAre(
                         "semaphore:", "spinlock:", "rwsem:read", "rwlock:read", "rwsem:write",
                         "rwlock:write", "rt-mutex:", "rwlock-rt:read", "rwlock-rt:write",
                         "percpu-rwsem:read", "percpu-rwsem:write", "mutex:", "mutex:"));
}

TEST(Shape, TheManualListsEachFeatureAsTheTableHasIt) {
  std::string page = contents_of(kProject / "docs" / "reference" / "status.md");
  std::erase(page, '`');
  std::string rows = "|---|---|---|\n";
  for (const Feature& feature : all_features()) {
    if (feature.listed == Feature::Listed::kEitherWay) {
      rows += fmt::format("| {} | {} | {} |\n", feature.name, feature.without, feature.remedy);
    } else if (feature.listed == Feature::Listed::kIfPresent) {
      EXPECT_THAT(page, testing::HasSubstr(std::string(feature.name)));
    }
  }
  EXPECT_THAT(page, testing::HasSubstr(rows + "\n"));
}

}  // namespace
}  // namespace lockblame::bpf
