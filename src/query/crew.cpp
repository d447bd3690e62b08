#include "query/crew.h"

namespace iskra::inline query {
namespace {

constexpr std::size_t tasks_per_worker = 8;

}  // namespace

Crew::Crew(Job job, int threads) : job_(job), ring_(threads * tasks_per_worker), idle_(threads) {
  for (std::size_t i = 0; i < ring_.size(); ++i) {
    Task& task = tasks_.emplace_back(job, i / tasks_per_worker);
    idle_[task.owner].push_back(&task);
  }
  helpers_.reserve(idle_.size());
  try {
    for (std::size_t worker = 1; worker < idle_.size(); ++worker) helpers_.emplace_back(&Crew::help, this, worker);
  } catch (...) {
    stop();
    throw;
  }
}

Crew::~Crew() { stop(); }

void Crew::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
  }
  released_.notify_all();
  for (std::thread& helper : std::exchange(helpers_, {})) helper.join();
}

void Crew::help(std::size_t worker) {
  const InterruptScope interrupts(job_.context);
  while (true) {
    {
      std::unique_lock lock(mutex_);
      released_.wait(lock, [&] { return is_closed_ || !idle_[worker].empty(); });
      if (is_closed_) return;
    }
    work_once(worker, std::unique_lock(claiming_));
  }
}

void Crew::work_once(std::size_t worker, std::unique_lock<std::mutex> claim) {
  std::optional<Morsel> morsel = job_.slicer.next(job_.morsel_rows, true);
  std::unique_lock lock(mutex_);
  if (!morsel) {
    is_closed_ = true;
    ready_.notify_one();
    return;
  }
  Task& task = *idle_[worker].back();
  idle_[worker].pop_back();
  task.is_ready = false;
  task.place = claimed_++;
  ring_[task.place % ring_.size()] = &task;
  lock.unlock();
  claim.unlock();

  task.morsel = std::move(*morsel);
  try {
    task.lane.prefer_rows(task.morsel.rows);
    task.lane.start(task.morsel);
    task.first = task.lane.next(false);
  } catch (const Error& error) {
    task.is_starved = is_out_of_memory(error);
    task.error = std::current_exception();
  } catch (...) {
    task.error = std::current_exception();
  }
  lock.lock();
  task.is_ready = true;
  if (task.place == read_) ready_.notify_one();
}

Crew::Task* Crew::await_first() {
  std::unique_lock lock(mutex_);
  while (true) {
    Task* first = read_ == claimed_ ? nullptr : ring_[read_ % ring_.size()];
    if (first != nullptr ? first->is_ready : is_closed_) return first;
    std::unique_lock claim(claiming_, std::defer_lock);
    // A helper that holds the claim may be reading a file. Its morsel will wake the reader.
    if (is_closed_ || idle_[0].empty() || !claim.try_lock()) {
      ready_.wait(lock);
      continue;
    }
    lock.unlock();
    work_once(0, std::move(claim));
    lock.lock();
  }
}

void Crew::release(Task* task) {
  task->morsel = {};
  const std::lock_guard lock(mutex_);
  ++read_;
  idle_[task->owner].push_back(task);
  // A wake-up costs as much as a light morsel, so a helper that has run out of tasks waits for several.
  if (task->owner != 0 && idle_[task->owner].size() == tasks_per_worker / 2) released_.notify_all();
}

std::optional<Batch> Crew::next() {
  while (true) {
    if (current_ != nullptr) {
      if (std::optional<Batch> batch = current_->lane.next()) return batch;
      release(std::exchange(current_, nullptr));
    }
    current_ = await_first();
    if (current_ == nullptr || current_->is_starved) break;
    if (current_->error) std::rethrow_exception(current_->error);
    if (current_->first) return std::exchange(current_->first, std::nullopt);
  }
  stop();
  while (claimed_ > read_) job_.slicer.put_back(std::move(ring_[--claimed_ % ring_.size()]->morsel));
  return std::nullopt;
}

}  // namespace iskra::inline query
