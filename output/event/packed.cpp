#include "output/event/packed.h"

#include <bit>
#include <protozero/varint.hpp>

#include "output/event/layout.h"

namespace lockblame::event {
namespace {

template <class Value>
struct IsDetail : std::is_enum<Value> {};
template <class Value>
struct IsDetail<std::optional<Value>> : IsDetail<Value> {};
template <class Value>
struct IsDetail<std::vector<Value>> : std::true_type {};
template <>
struct IsDetail<std::string> : std::true_type {};
template <>
struct IsDetail<Party> : std::true_type {};
template <>
struct IsDetail<Lock> : std::true_type {};
template <>
struct IsDetail<Cause> : std::true_type {};
// These are numbers, but the judge reads them later from the row that it keeps as an example. So
// the figures of a later row must not overwrite them.
template <>
struct IsDetail<CpuFacts> : std::true_type {};

// A base for an `io` argument of the layout() functions. It ignores each field's path and whether
// it is optional, and passes the value to the subclass's field().
template <class Io>
struct EveryField {
  void optional(std::string_view /*path*/, auto& value) { static_cast<Io*>(this)->field(value); }
  void always(std::string_view path, auto& value) { optional(path, value); }
  void essential(std::string_view path, auto& value) { optional(path, value); }
  void stack(std::string_view path, auto& frames) { optional(path, frames); }
  void either(std::string_view path, auto& flag, const char* /*unset*/, const char* /*set*/) {
    optional(path, flag);
  }

 private:
  friend Io;
  EveryField() = default;
};

class Packer : public EveryField<Packer> {
 public:
  Packer(std::string& details, std::string& figures) : details_(details), figures_(figures) {}

  template <class Value>
  void field(const Value& value) {
    std::string& bytes = IsDetail<Value>::value ? details_ : figures_;
    Packer(bytes, bytes).put(value);
  }

 private:
  void number(std::uint64_t value) {
    if (value < 0x80) return details_.push_back(static_cast<char>(value));
    protozero::write_varint(std::back_inserter(details_), value);
  }

  void put(double value) { number(std::bit_cast<std::uint64_t>(value)); }
  void put(Nanos duration) { number(duration.count()); }
  void put(Time time) { number(time.time_since_epoch().count()); }
  void put(const std::string& text) {
    number(text.size());
    if (!text.empty()) details_ += text;
  }
  void put(const std::map<std::string, std::string>& labels) {
    number(labels.size());
    for (const auto& [name, value] : labels) {
      put(name);
      put(value);
    }
  }
  template <class Item>
  void put(const std::vector<Item>& list) {
    number(list.size());
    for (const Item& item : list) put(item);
  }
  template <class Value>
  void put(const std::optional<Value>& value) {
    number(value.has_value());
    if (value) put(*value);
  }
  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      number(static_cast<std::uint64_t>(value));
    } else {
      layout(*this, value);
    }
  }

  std::string& details_;
  std::string& figures_;
};

class Unpacker : public EveryField<Unpacker> {
 public:
  // If `details` is null, only the figures are unpacked. Text, names and the other fields for which
  // IsDetail is true keep their current values.
  Unpacker(std::string_view* details, std::string_view* figures)
      : details_(details), figures_(figures) {}

  template <class Value>
  void field(Value& value) {
    std::string_view* bytes = IsDetail<Value>::value ? details_ : figures_;
    if (bytes != nullptr) Unpacker(bytes, bytes).get(value);
  }

 private:
  std::uint64_t number() {
    const char* at = details_->data();
    const std::uint64_t value = protozero::decode_varint(&at, details_->end());
    details_->remove_prefix(at - details_->data());
    return value;
  }

  void get(double& value) { value = std::bit_cast<double>(number()); }
  void get(Nanos& duration) { duration = Nanos(number()); }
  void get(Time& time) { time = Time(Time::duration(number())); }
  void get(std::string& text) {
    const std::size_t size = number();
    if (size > 0) text = details_->substr(0, size);
    details_->remove_prefix(size);
  }
  void get(std::map<std::string, std::string>& labels) {
    for (std::uint64_t left = number(); left > 0; --left) {
      std::string name;
      get(name);
      get(labels[name]);
    }
  }
  // Resets the wait first. layout() skips `min` and `max` when the count is zero, so they would
  // otherwise keep the values that were unpacked before.
  void get(Wait& wait) { layout(*this, wait = {}); }
  template <class Item>
  void get(std::vector<Item>& list) {
    list.resize(number());
    for (Item& item : list) get(item);
  }
  template <class Value>
  void get(std::optional<Value>& value) {
    value.reset();
    if (number() != 0) get(value.emplace());
  }
  template <class Value>
  void get(Value& value) {
    if constexpr (std::is_scalar_v<Value>) {
      value = static_cast<Value>(number());
    } else {
      layout(*this, value);
    }
  }

  std::string_view* details_;
  std::string_view* figures_;
};

bool has_lock(const Body& body) {
  if (const auto* wait = std::get_if<LongWait>(&body)) return wait->is_for_a_lock();
  const auto* incident = std::get_if<Incident>(&body);
  return incident != nullptr && std::holds_alternative<Lock>(incident->awaited);
}

}  // namespace

void pack(const Body& body, Packed& packed) {
  packed.details = {static_cast<char>(type_of(body)), static_cast<char>(has_lock(body))};
  packed.figures.clear();
  Packer packer(packed.details, packed.figures);
  std::visit([&packer](const auto& each) { layout(packer, each); }, body);
}

void unpack(std::string_view details, std::string_view figures, Body& body) {
  start_body(body, static_cast<Type>(details[0]), details[1] != 0);
  details.remove_prefix(2);
  Unpacker unpacker(&details, &figures);
  std::visit([&unpacker](auto& each) { layout(unpacker, each); }, body);
}

void unpack_figures(std::string_view figures, Body& body) {
  Unpacker unpacker(nullptr, &figures);
  std::visit([&unpacker](auto& each) { layout(unpacker, each); }, body);
}

}  // namespace lockblame::event
