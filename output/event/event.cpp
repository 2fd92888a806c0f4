#include "output/event/event.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <stdexcept>

namespace lockblame::event {

std::string what_of(const Awaited& awaited) {
  if (const auto* cause = std::get_if<Cause>(&awaited)) return std::string(word(cause->kind));
  return std::get<Lock>(awaited).name;
}

const Lock* Waiting::lock() const {
  const auto* lock = std::get_if<Lock>(&awaited);
  return lock != nullptr && !(lock->name.empty() && lock->kind.empty()) ? lock : nullptr;
}

const Cause* Waiting::cause() const {
  const auto* cause = std::get_if<Cause>(&awaited);
  return cause != nullptr && cause->kind != CauseKind::kNone ? cause : nullptr;
}

bool Waiting::is_held_by_the_kernel() const {
  if (relation != Relation::kKernel) return false;
  return !waiter || !waiter->is_kernel_thread() || (holder && holder->is_kernel_thread());
}

std::vector<std::string> Finding::sentences() const {
  std::vector<std::string> all{harm, blame, likely_cause, what_to_do};
  std::erase(all, "");
  return all;
}

Type type_of(const Body& body) {
  if (const auto* row = std::get_if<Row>(&body))
    return row->is_for_a_lock() ? Type::kContention : Type::kBlocking;
  if (const auto* wait = std::get_if<LongWait>(&body))
    return wait->is_hang() ? Type::kHang : Type::kStall;
  if (std::holds_alternative<Incident>(body)) return Type::kIncident;
  return std::holds_alternative<Pressure>(body) ? Type::kPressure : Type::kStatus;
}

void start_body(Body& body, Type type, bool has_lock) {
  switch (type) {
    case Type::kContention:
      body.emplace<Row>();
      return;
    case Type::kBlocking:
      body.emplace<Row>().awaited = Cause{};
      return;
    case Type::kStall:
      body.emplace<LongWait>();
      return;
    case Type::kHang:
      // A long wait for a lock is normally a stall. It is a hang only if it is inherited, which
      // means that it began before the agent started.
      body.emplace<LongWait>().inherited = has_lock;
      if (!has_lock) std::get<LongWait>(body).awaited = Cause{};
      return;
    case Type::kPressure:
      body.emplace<Pressure>();
      return;
    case Type::kIncident:
      body.emplace<Incident>();
      if (!has_lock) std::get<Incident>(body).awaited = Cause{};
      return;
    case Type::kNone:
    case Type::kStatus:
      body.emplace<Status>();
      return;
  }
}

RunKey run_of(const Event& event) {
  std::size_t key = std::hash<std::string>()(event.run_id);
  boost::hash_combine(key, std::hash<std::string>()(event.host_name));
  return key;
}

void add_count(std::uint64_t& sum, std::uint64_t more) {
  if (__builtin_add_overflow(sum, more, &sum) || sum > INT64_MAX)
    throw std::invalid_argument("the counts add up to more than 2^63, the most that fits");
}

Wait& Wait::operator+=(const Wait& other) {
  if (other.count > 0) {
    min = count > 0 ? std::min(min, other.min) : other.min;
    max = std::max(max, other.max);
  }
  add_count(count, other.count);
  total += other.total;
  for (std::size_t i = 0; i < over.size(); ++i) add_count(over[i], other.over[i]);
  return *this;
}

Hold& Hold::operator+=(const Hold& other) {
  add_count(count, other.count);
  total += std::min(other.total, Nanos::max() - total);
  max = std::max(max, other.max);
  return *this;
}

}  // namespace lockblame::event
