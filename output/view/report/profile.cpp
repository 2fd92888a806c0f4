#include "output/view/report/profile.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <ranges>
#include <set>

#include "output/event/gzip.h"
#include "output/view/texts.h"

namespace lockblame::view {
namespace {

class ProfileWriter {
 public:
  ProfileWriter() {
    add_type(kSampleType, "contentions", "count");
    add_type(kSampleType, "delay", "nanoseconds");
    add_type(kPeriodType, "contentions", "count");
    profile_.add_int64(kPeriod, 1);
  }

  void add_sample(const Sum& row, const std::vector<Key>& keys) {
    std::vector<std::uint64_t> frames;
    for (const auto frame : std::views::split(row.cells.back().text, ';'))
      frames.push_back(*functions_.insert(texts_.id_of({frame.begin(), frame.end()})).first);
    const std::array<std::int64_t, 2> values{static_cast<std::int64_t>(row.wait.count),
                                             row.wait.total.count()};
    Writer sample(profile_, kSample);
    sample.add_packed_uint64(kSampleLocations, frames.rbegin(), frames.rend());
    sample.add_packed_int64(kSampleValues, values.begin(), values.end());
    for (std::size_t i = 0; i + 1 < keys.size(); ++i) {
      // Pyroscope allows no dash in a label's name.
      add_pair(sample, kSampleLabel,
               texts_.id_of(boost::replace_all_copy(std::string(name_of(keys[i])), "-", "_")),
               texts_.id_of(row.cells[i].text));
    }
  }

  // In pprof, a sample refers to Locations, and a Location refers to a Function. We write one
  // Location for each Function. Both use the index of the function's name in the string table as
  // their id.
  std::string finish(const Runs& runs) {
    for (const Texts::TextId name : functions_) {
      add_pair(profile_, kFunction, name, name);
      Writer location(profile_, kLocation);
      location.add_int64(kLocationId, name);
      Writer(location, kLocationLine).add_int64(kLineFunction, name);
    }
    if (const auto period = runs.period()) {
      profile_.add_int64(kStart, event::Nanos(period->from.time_since_epoch()).count());
      profile_.add_int64(kDuration, runs.watched().count());
    }
    for (const std::string& text : texts_.all()) profile_.add_string(kStrings, text);
    return event::gzipped(bytes_);
  }

 private:
  using Writer = protozero::pbf_writer;

  enum Field {
    kSampleType = 1,
    kSample = 2,
    kLocation = 4,
    kFunction = 5,
    kStrings = 6,
    kStart = 9,
    kDuration = 10,
    kPeriodType = 11,
    kPeriod = 12
  };
  enum SampleField { kSampleLocations = 1, kSampleValues = 2, kSampleLabel = 3 };
  enum LocationField { kLocationId = 1, kLocationLine = 4 };
  enum LineField { kLineFunction = 1 };

  // Writes a message whose fields 1 and 2 are integers. That fits pprof's ValueType, Label and
  // Function messages.
  static void add_pair(Writer& owner, int field, std::int64_t first, std::int64_t second) {
    Writer pair(owner, field);
    pair.add_int64(1, first);
    pair.add_int64(2, second);
  }

  void add_type(Field field, std::string_view type, std::string_view unit) {
    const Texts::TextId name = texts_.id_of(type);
    add_pair(profile_, field, name, texts_.id_of(unit));
  }

  std::string bytes_;
  Writer profile_{bytes_};
  Texts texts_;
  std::set<Texts::TextId> functions_;
};

}  // namespace

std::string profile(const Summary& summary, const Presentation& presentation) {
  ProfileWriter writer;
  const std::vector<const Sum*> rows = summary.sums().ranked(presentation.sort);
  for (const Sum* row : rows | std::views::take(presentation.shown_of(rows.size())))
    writer.add_sample(*row, summary.sums().keys());
  return writer.finish(summary.runs());
}

}  // namespace lockblame::view
