#pragma once

#include <boost/json/parse_options.hpp>
#include <boost/json/value.hpp>
#include <functional>
#include <memory>
#include <string_view>

namespace lockblame::agent {

inline constexpr std::size_t kMaxNesting = 32;

boost::json::parse_options lenient_json();

// Throws std::invalid_argument if the error is of nesting past kMaxNesting.
void refuse_deep_nesting(boost::json::error_code error);

// Reads JSON of any size, in pieces. Each object or array that stands in an array is a record: it
// is handed on as soon as it is whole, and not kept. What is left around them is the last record.
class JsonRecords {
 public:
  using Receiver = std::function<void(const boost::json::value& record, bool is_last)>;

  explicit JsonRecords(Receiver receiver);
  ~JsonRecords();

  // One document may follow another. False if the text is not JSON; what was open is then dropped.
  bool feed(std::string_view text);

  [[nodiscard]] bool is_open() const;
  // The bytes that were fed since the last record.
  [[nodiscard]] std::size_t held() const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace lockblame::agent
