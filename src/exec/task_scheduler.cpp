#include "exec/task_scheduler.h"

#include <atomic>
#include <exception>
#include <optional>

namespace iskra::inline exec {

TaskScheduler::Job::Job(TaskScheduler& scheduler, std::function<void(int)> work)
    : scheduler_(scheduler), work_(std::move(work)) {
  const std::lock_guard lock(scheduler.mutex_);
  while (std::ssize(scheduler.helpers_) + 1 < scheduler.threads_) {
    scheduler.helpers_.emplace_back(&TaskScheduler::help, &scheduler);
  }
  scheduler.jobs_.push_back(this);
  scheduler.offered_.notify_all();
}

TaskScheduler::Job::~Job() {
  std::unique_lock lock(scheduler_.mutex_);
  std::erase(scheduler_.jobs_, this);
  scheduler_.finished_.wait(lock, [this] { return running_ == 0; });
}

TaskScheduler::~TaskScheduler() {
  {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
  }
  offered_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

bool TaskScheduler::has_started() {
  const std::lock_guard lock(mutex_);
  return !helpers_.empty();
}

void TaskScheduler::help() {
  const InterruptScope interrupts(context_);
  std::unique_lock lock(mutex_);
  while (true) {
    offered_.wait(lock, [this] { return is_closed_ || !jobs_.empty(); });
    if (is_closed_) return;
    Job& job = *jobs_.front();
    const int worker = ++job.taken_;
    if (worker + 1 == threads_) jobs_.pop_front();
    ++job.running_;
    lock.unlock();
    job.work_(worker);
    lock.lock();
    if (--job.running_ == 0) finished_.notify_all();
  }
}

void TaskScheduler::parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::exception_ptr> errors(count);
  std::atomic<std::size_t> next = 0;
  const auto take_turns = [&](int /*worker*/) {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        work(i);
      } catch (...) {
        errors[i] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::optional<Job> job;
    if (threads_ > 1 && count > 1) job.emplace(*this, take_turns);
    take_turns(0);
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace iskra::inline exec
