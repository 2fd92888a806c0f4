#pragma once

#include <deque>
#include <memory>
#include <string>

namespace lockblame::sink {

// One encoded event. It is shared, so that it is stored only once however many readers of a socket
// have it in their queues.
using Record = std::shared_ptr<const std::string>;

// A queue of the records that have not been delivered yet, up to a limit in bytes.
class Backlog {
 public:
  explicit Backlog(std::size_t limit) : limit_(limit) {}

  // Returns false if there is no room. An empty backlog accepts a record of any size. Incidents may
  // fill the backlog to twice its limit, so that a flood of other events cannot crowd them out.
  [[nodiscard]] bool push(Record record, bool is_incident = false) {
    if (!records_.empty() && bytes_ + record->size() > (is_incident ? 2 : 1) * limit_) return false;
    bytes_ += record->size();
    records_.push_back(std::move(record));
    return true;
  }

  void pop() {
    bytes_ -= records_.front()->size();
    records_.pop_front();
  }

  [[nodiscard]] const Record& front() const { return records_.front(); }
  [[nodiscard]] const std::deque<Record>& records() const { return records_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool empty() const { return records_.empty(); }
  [[nodiscard]] std::size_t size() const { return records_.size(); }

 private:
  std::size_t limit_;
  std::size_t bytes_ = 0;
  std::deque<Record> records_;
};

}  // namespace lockblame::sink
