#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "query/slicer.h"

namespace iskra::inline query {

/// Threads that run morsels ahead of the reader, who gets their rows in order and works too while it waits.
class Crew {
 public:
  struct Job {
    std::span<const Stage> stages;
    Slicer& slicer;
    QueryContext& context;
    Index morsel_rows;
    Index most_rows;
  };

  Crew(Job job, int threads);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// Nothing at the end, and where memory runs short: then the slicer has the remaining morsels back, so that one
  /// thread may try them with the whole budget.
  std::optional<Batch> next();

 private:
  /// A morsel and its first rows.
  struct Task {
    Task(const Job& job, std::size_t worker) : lane(job.stages, job.context, job.most_rows), owner(worker) {}

    Lane lane;
    std::size_t owner;
    std::size_t place = 0;  // in the order of the morsels
    Morsel morsel;
    std::optional<Batch> first;
    std::exception_ptr error;
    bool is_ready = false;
    bool is_starved = false;
  };

  void help(std::size_t worker);
  /// Called with `claiming_` locked, which it unlocks.
  void work_once(std::size_t worker, std::unique_lock<std::mutex> claim);
  Task* await_first();
  void release(Task* task);
  void stop();

  Job job_;
  std::deque<Task> tasks_;
  Task* current_ = nullptr;
  /// Held from taking a morsel until its task is queued.
  std::mutex claiming_;

  std::mutex mutex_;
  std::condition_variable ready_;
  std::condition_variable released_;
  /// The tasks of the morsels from `read_` to `claimed_`.
  std::vector<Task*> ring_;
  std::size_t read_ = 0;
  std::size_t claimed_ = 0;
  /// By worker. The one that was used last, whose memory is still in its cache, is used next.
  std::vector<std::vector<Task*>> idle_;
  bool is_closed_ = false;

  std::vector<std::thread> helpers_;
};

}  // namespace iskra::inline query
