#include "cgroup/runtime/json_strings.h"

#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

namespace lockblame::cgroup {
namespace {

constexpr std::size_t kMaxDepth = 64;

class StringCollector final : public nlohmann::json::json_sax_t {
 public:
  explicit StringCollector(const std::function<void(Keys, std::string_view)>& visit)
      : visit_(visit) {}

  bool string(std::string& value) override {
    count_element();
    visit_(keys_, value);
    return true;
  }

  bool key(std::string& name) override {
    keys_.back() = name;
    return true;
  }

  bool start_object(std::size_t /*size*/) override { return enter(std::nullopt); }
  bool start_array(std::size_t /*size*/) override { return enter(0); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool null() override { return count_element(); }
  bool boolean(bool /*value*/) override { return count_element(); }
  bool number_integer(std::int64_t /*value*/) override { return count_element(); }
  bool number_unsigned(std::uint64_t /*value*/) override { return count_element(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override {
    return count_element();
  }
  bool binary(binary_t& /*value*/) override { return false; }

  // The error is dropped and never logged, because it quotes the JSON text, which may be a secret.
  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  bool count_element() {
    if (!next_index_.empty() && next_index_.back()) {
      keys_.back() = std::to_string((*next_index_.back())++);
    }
    return true;
  }

  bool enter(std::optional<std::size_t> first_index) {
    count_element();
    keys_.emplace_back();
    next_index_.push_back(first_index);
    return keys_.size() <= kMaxDepth;
  }

  bool leave() {
    keys_.pop_back();
    next_index_.pop_back();
    return true;
  }

  const std::function<void(Keys, std::string_view)>& visit_;
  std::vector<std::string> keys_;
  // One entry for each level of nesting: the next element's index in an array, or empty in an
  // object.
  std::vector<std::optional<std::size_t>> next_index_;
};

}  // namespace

bool visit_strings(std::string_view json,
                   const std::function<void(Keys, std::string_view)>& visit) {
  StringCollector reader(visit);
  return nlohmann::json::sax_parse(json, &reader);
}

}  // namespace lockblame::cgroup
