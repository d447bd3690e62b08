#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "base/query_context.h"

namespace iskra::inline exec {

/// The threads that help one query's own thread. They start when they are first wanted.
///
/// Help is only ever offered: the thread that asks for it can do the whole job itself, so jobs may nest.
class TaskScheduler {
 public:
  /// Offers a job to the helpers for as long as it lives. It then waits for those that have taken it.
  class Job {
   public:
    /// `work` gets a number from 1 to below `threads()`, and must not throw.
    Job(TaskScheduler& scheduler, std::function<void(int worker)> work);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job();

   private:
    friend class TaskScheduler;

    TaskScheduler& scheduler_;
    std::function<void(int)> work_;
    int taken_ = 0;
    int running_ = 0;
  };

  /// `threads` counts the query's own.
  TaskScheduler(QueryContext& context, int threads) : context_(context), threads_(threads) {}
  TaskScheduler(const TaskScheduler&) = delete;
  TaskScheduler& operator=(const TaskScheduler&) = delete;
  ~TaskScheduler();

  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] bool has_started();

  /// Calls `work(i)` for each i below `count`, on all threads. Throws what the least i has thrown.
  void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

 private:
  void help();

  QueryContext& context_;
  int threads_;
  std::mutex mutex_;
  std::condition_variable offered_;
  std::condition_variable finished_;
  std::deque<Job*> jobs_;
  bool is_closed_ = false;
  std::vector<std::thread> helpers_;
};

}  // namespace iskra::inline exec
