#include "output/sink/background_writer.h"

#include <condition_variable>
#include <mutex>
#include <optional>

#include "output/sink/backlog.h"
#include "output/sink/backoff.h"

namespace lockblame::sink {

// The mutex is never held across a call to the destination.
class BackgroundWriter::Worker {
 public:
  Worker(std::unique_ptr<Destination> destination, std::size_t limit, Notify notify)
      : destination_(std::move(destination)), notify_(std::move(notify)), backlog_(limit) {}

  void offer(Record record, bool is_incident) {
    const std::scoped_lock lock(mutex_);
    if (closed_ || !backlog_.push(std::move(record), is_incident)) ++dropped_;
    changed_.notify_one();
  }

  void reopen() {
    const std::scoped_lock lock(mutex_);
    must_reopen_ = true;
    changed_.notify_one();
  }

  Tally tally() {
    const std::scoped_lock lock(mutex_);
    const bool is_stuck = in_destination_ && Clock::now() - attempt_began_ > kLongestAttempt;
    return {backlog_.size(), dropped_, closed_, last_attempt_failed_ || is_stuck};
  }

  // Asks the thread to stop. Returns false if it is inside a call to the destination, which may
  // block.
  bool stop() {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
    changed_.notify_one();
    return !in_destination_;
  }

  void run() {
    const Destination::Batching batching = destination_->batching();
    const auto is_called = [&] { return stopping_ || must_reopen_; };
    std::unique_lock lock(mutex_);
    while (!closed_) {
      changed_.wait(lock, [&] { return is_called() || !backlog_.empty(); });
      changed_.wait_for(lock, batching.patience,
                        [&] { return is_called() || backlog_.bytes() >= batching.bytes; });
      if (stopping_) return;
      if (const auto pause = step(lock, batching.bytes)) changed_.wait_for(lock, *pause, is_called);
    }
    for (; !backlog_.empty(); backlog_.pop()) ++dropped_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::seconds kLongestAttempt{5};
  static constexpr std::chrono::minutes kGapBetweenComplaints{10};

  struct WriteResult {
    std::size_t refused = 0;
    std::optional<std::chrono::milliseconds> pause;  // set if the batch must be tried again
    bool closed = false;
  };

  // Reopens the destination if that was requested, and otherwise writes one batch. After a failure
  // it returns how long to pause before the next try.
  std::optional<std::chrono::milliseconds> step(std::unique_lock<std::mutex>& lock,
                                                std::size_t batch_bytes) {
    std::size_t count = 0;
    batch_.clear();
    if (!std::exchange(must_reopen_, false)) {
      for (const Record& record : backlog_.records()) {
        if (count > 0 && batch_.size() + record->size() > batch_bytes) break;
        batch_ += *record;
        ++count;
      }
    }
    in_destination_ = true;
    attempt_began_ = Clock::now();
    lock.unlock();
    const WriteResult outcome = attempt(count == 0);
    lock.lock();
    in_destination_ = false;
    closed_ = outcome.closed;
    last_attempt_failed_ = outcome.pause || outcome.refused == Destination::Refusal::kAll;
    if (outcome.pause || closed_) return outcome.pause;
    dropped_ += std::min(outcome.refused, count);
    while (count-- > 0) backlog_.pop();
    return std::nullopt;
  }

  // Gives how many records were refused.
  std::size_t write_batch() {
    const auto [count, reason] = destination_->write(batch_);
    if (count > 0 && !reason.empty() && Clock::now() >= quiet_until_) {
      quiet_until_ = Clock::now() + kGapBetweenComplaints;
      notify_(reason);
    }
    return count;
  }

  WriteResult attempt(bool reopens) {
    WriteResult outcome;
    try {
      reopens ? destination_->reopen() : void(outcome.refused = write_batch());
    } catch (const Destination::Closed& error) {
      notify_(error.what());
      return {.closed = true};
    } catch (const std::runtime_error& error) {
      if (!std::exchange(failing_, true)) notify_(std::string(error.what()) + "; will keep trying");
      const auto* busy = dynamic_cast<const Destination::Busy*>(&error);
      return {.pause = busy != nullptr ? busy->pause : backoff_.next()};
    }
    if (!reopens && outcome.refused == 0 && std::exchange(failing_, false))
      notify_("writing again");
    backoff_.reset();
    return outcome;
  }

  // Only the worker thread uses the members in this group, so the mutex does not guard them.
  std::unique_ptr<Destination> destination_;
  Notify notify_;
  Backoff backoff_;
  std::string batch_;
  bool failing_ = false;
  Clock::time_point quiet_until_;

  std::mutex mutex_;
  std::condition_variable changed_;
  Backlog backlog_;
  std::uint64_t dropped_ = 0;
  Clock::time_point attempt_began_;
  bool last_attempt_failed_ = false;
  bool must_reopen_ = false;
  bool in_destination_ = false;
  bool stopping_ = false;
  bool closed_ = false;
};

BackgroundWriter::BackgroundWriter(std::unique_ptr<Destination> destination, std::size_t limit,
                                   Notify notify)
    : worker_(std::make_shared<Worker>(std::move(destination), limit, std::move(notify))),
      thread_(&Worker::run, worker_) {}

BackgroundWriter::~BackgroundWriter() {
  worker_->stop() ? thread_.join() : thread_.detach();
}

void BackgroundWriter::offer(std::string record, bool is_incident) {
  record.shrink_to_fit();
  worker_->offer(std::make_shared<const std::string>(std::move(record)), is_incident);
}

void BackgroundWriter::reopen() {
  worker_->reopen();
}

Tally BackgroundWriter::tally() const {
  return worker_->tally();
}

std::unique_ptr<Sink> background_sink(std::unique_ptr<Destination> destination, const Spec& spec,
                                      Notify notify,
                                      std::function<std::string(const event::Event&)> encode) {
  using Encode = decltype(encode);
  class BackgroundSink : public Sink {
   public:
    BackgroundSink(std::unique_ptr<Destination> to, std::size_t limit, Notify tell, Encode as)
        : writer_(std::move(to), limit, std::move(tell)), encode_(std::move(as)) {}
    void write(const event::Event& event) override {
      std::string record = encode_(event);
      if (!record.empty()) writer_.offer(std::move(record), event.is_incident());
    }
    void reopen() override { writer_.reopen(); }
    [[nodiscard]] Tally tally() const override { return writer_.tally(); }

   private:
    BackgroundWriter writer_;
    Encode encode_;
  };
  return std::make_unique<BackgroundSink>(std::move(destination), spec.buffer_bytes,
                                          std::move(notify), std::move(encode));
}

}  // namespace lockblame::sink
