#pragma once

#include <boost/json/parse_options.hpp>
#include <boost/json/value.hpp>
#include <functional>
#include <memory>
#include <string_view>

namespace lockblame::agent {

inline constexpr std::size_t kMaxNesting = 32;

boost::json::parse_options lenient_json();

// Throws std::invalid_argument if `error` says that JSON was nested deeper than kMaxNesting.
void refuse_deep_nesting(boost::json::error_code error);

// Parses JSON of any size, piece by piece. Each object or array that is an element of an array is a
// record: it goes to the receiver as soon as it is complete, and is not kept. The rest of the
// document, without those records, is passed on as the last record.
class JsonRecords {
 public:
  using RecordReceiver = std::function<void(const boost::json::value& record, bool is_last)>;

  explicit JsonRecords(RecordReceiver receiver);
  ~JsonRecords();

  // The text may hold several documents in a row. Returns false if it is not JSON, and then drops
  // any unfinished document.
  bool feed(std::string_view text);

  [[nodiscard]] bool is_open() const;
  // How many bytes have been fed since the last record was passed on.
  [[nodiscard]] std::size_t held() const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace lockblame::agent
