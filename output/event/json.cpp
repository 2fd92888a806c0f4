#include "output/event/json.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "output/event/json_writer.h"

namespace lockblame::event {
namespace {

using Json = JsonWriter::Json;

// The limits on string and list lengths to try on an event that is too large, from the loosest to
// the tightest. With the tightest, any event fits, even if its strings consist of quotation marks,
// which double in length when JSON escapes them.
constexpr std::array<Allowance, 9> kAllowances{
    {{}, {1024}, {512, 64}, {256, 32}, {256, 8}, {128, 4}, {64, 2}, {32, 0}, {16, 0}}};

// This is more than the 127 frames that the kernel puts in a stack by default.
constexpr std::size_t kMostFrames = 128;

std::string dump(const Event& event, const Allowance& allowance) {
  Json object{{"@timestamp", nullptr}, {"schema", kSchema}, {"type", word(type_of(event.body))}};
  JsonWriter writer(object, allowance);
  layout(writer, event);
  return object.dump();
}

bool fits(const std::string& line) {
  return line.size() < kMaxEventBytes;
}

// Finds the loosest limit on text and lists with which the event fits when it has no stacks. Then
// it adds back as many stack frames as there is room for.
std::string dump_truncated(Event event) {
  event.truncated = true;
  const auto fits_with = [&event](const Allowance& limit, std::size_t frames) {
    return fits(dump(event, {limit.text_bytes, limit.items, frames}));
  };
  const auto* limit = std::find_if(kAllowances.begin(), &kAllowances.back(),
                                   [&](const Allowance& each) { return fits_with(each, 0); });
  const auto depths = std::views::iota(std::size_t{1}, kMostFrames);
  const auto too_deep = std::ranges::partition_point(
      depths, [&](std::size_t frames) { return fits_with(*limit, frames); });
  return dump(event, {limit->text_bytes, limit->items, *too_deep - 1});
}

}  // namespace

std::string to_json(const Event& event) {
  std::string line = dump(event, {});
  return fits(line) ? line : dump_truncated(event);
}

std::string to_json(const Workload& workload) {
  Json object = Json::object();
  JsonWriter writer(object, {});
  layout(writer, workload);
  return object.dump();
}

}  // namespace lockblame::event
