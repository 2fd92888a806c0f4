#include "output/event/fingerprint.h"

#include <boost/container_hash/hash.hpp>

#include "output/event/layout.h"

namespace lockblame::event {
namespace {

// The Io of layout.h that hashes the fields.
class Hasher {
 public:
  explicit Hasher(const Event& event) : event_(event) {}

  void optional(std::string_view /*path*/, const auto& value) {
    const void* field = &value;
    if (field != &event_.seq && field != &event_.message) mix(value);
  }
  void always(std::string_view path, const auto& value) { optional(path, value); }
  void essential(std::string_view path, const auto& value) {
    mix(path.size());  // tells a stall from a hang
    mix(value);
  }
  // The parties and the times tell events apart already, and stacks are most of the bytes.
  static void stack(std::string_view /*path*/, const std::vector<std::string>& /*frames*/) {}
  void either(std::string_view /*path*/, bool flag, const char* /*unset*/, const char* /*set*/) {
    mix(flag);
  }

  std::size_t hash = 0;

 private:
  void mix(Nanos duration) { mix(duration.count()); }
  void mix(Time time) { mix(time.time_since_epoch().count()); }
  void mix(const std::string& text) {
    hash += 1;  // so that an empty field has a place too
    if (!text.empty()) mix(std::hash<std::string>()(text));
  }
  void mix(const std::vector<std::string>& list) {
    for (const std::string& each : list) mix(each);
  }

  template <class Value>
  void mix(const std::optional<Value>& value) {
    mix(value.has_value());
    if (value) mix(*value);
  }

  template <class Value>
  void mix(const Value& value) {
    if constexpr (requires { layout(*this, value); }) {
      layout(*this, value);
    } else {
      boost::hash_combine(hash, value);
    }
  }

  const Event& event_;
};

}  // namespace

std::uint64_t fingerprint(const Event& event) {
  Hasher hasher(event);
  layout(hasher, event);
  if (const auto* row = std::get_if<Contention>(&event.body)) hasher.always("", row->blocking);
  return hasher.hash;
}

}  // namespace lockblame::event
