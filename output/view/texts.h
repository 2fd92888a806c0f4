#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

namespace lockblame::view {

// Gives each text a number, so that one that recurs is kept once. The empty text is 0.
class Texts {
 public:
  using TextId = std::int64_t;

  Texts() { id_of(""); }
  Texts(const Texts&) = delete;

  TextId id_of(std::string_view text) {
    if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
    bytes_ += text.size();
    return ids_.emplace(all_.emplace_back(text), ids_.size()).first->second;
  }

  [[nodiscard]] bool contains(std::string_view text) const { return ids_.contains(text); }
  [[nodiscard]] const std::deque<std::string>& all() const { return all_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::deque<std::string> all_;
  boost::unordered_flat_map<std::string_view, TextId, std::hash<std::string_view>> ids_;
  std::size_t bytes_ = 0;
};

}  // namespace lockblame::view
