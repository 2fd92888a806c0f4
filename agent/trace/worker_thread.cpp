#include "agent/trace/worker_thread.h"

#include <thread>

#include "cgroup/directory.h"

namespace lockblame::agent {

WorkerThread::WorkerThread(const char* thread_name) {
  std::thread(serve, queue_, thread_name).detach();
}

WorkerThread::~WorkerThread() {
  const std::lock_guard lock(queue_->mutex);
  queue_->closed = true;
  queue_->changed.notify_one();
}

void WorkerThread::serve(const std::shared_ptr<Queue>& queue, const char* thread_name) {
  cgroup::prepare_thread_that_may_hang(thread_name);
  for (;;) {
    std::unique_lock lock(queue->mutex);
    queue->changed.wait(lock, [&] { return queue->closed || !queue->jobs.empty(); });
    if (queue->closed) return;
    const auto job = std::move(queue->jobs.front());
    queue->jobs.pop_front();
    lock.unlock();
    job();
  }
}

bool WorkerThread::post(std::function<void()> job) {
  constexpr std::size_t kMostWaiting = 128;
  const std::lock_guard lock(queue_->mutex);
  if (queue_->jobs.size() == kMostWaiting) return false;
  queue_->jobs.push_back(std::move(job));
  queue_->changed.notify_one();
  return true;
}

}  // namespace lockblame::agent
