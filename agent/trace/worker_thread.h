#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>

namespace lockblame::agent {

// A thread for work that can hang for ever. Nothing waits for it, not even the destructor, so a job
// must capture everything by value or by shared_ptr.
class WorkerThread {
 public:
  explicit WorkerThread(const char* thread_name);
  WorkerThread(const WorkerThread&) = delete;
  WorkerThread& operator=(const WorkerThread&) = delete;
  ~WorkerThread();

  // Queues the job. If the queue is full, the job is dropped and the returned future is not valid.
  template <class Job>
  auto run(Job job) {
    using Result = std::invoke_result_t<Job>;
    const auto task = std::make_shared<std::packaged_task<Result()>>(std::move(job));
    std::future<Result> result = task->get_future();
    return post([task] { (*task)(); }) ? std::move(result) : std::future<Result>();
  }

 private:
  struct Queue {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<std::function<void()>> jobs;
    bool closed = false;
  };

  static void serve(const std::shared_ptr<Queue>& queue, const char* thread_name);
  bool post(std::function<void()> job);

  std::shared_ptr<Queue> queue_ = std::make_shared<Queue>();
};

template <class Result>
bool is_ready(const std::future<Result>& result, std::chrono::nanoseconds patience = {}) {
  return result.valid() && result.wait_for(patience) == std::future_status::ready;
}

}  // namespace lockblame::agent
