#include "exec/stream.h"

#include "exec/pipeline_executor.h"

namespace iskra::inline exec {
namespace {

/// Helpers run morsels ahead of the reader, who gets their rows in order and works too while it waits.
class OrderedExchange {
 public:
  OrderedExchange(std::span<const Stage> stages, const PipelineExecutor& model, MorselQueue& queue,
                  Execution& execution)
      : queue_(queue), ring_(execution.scheduler.threads() * tasks_per_worker), idle_(execution.scheduler.threads()) {
    for (std::size_t i = 0; i < ring_.size(); ++i) {
      Task& task = tasks_.emplace_back(stages, execution, i / tasks_per_worker);
      task.executor.learn_from(model);
      idle_[task.owner].push_back(&task);
    }
    queue.share();
    job_.emplace(execution.scheduler, [this](int worker) { help(worker); });
  }

  OrderedExchange(const OrderedExchange&) = delete;
  OrderedExchange& operator=(const OrderedExchange&) = delete;

  ~OrderedExchange() {
    const std::lock_guard lock(mutex_);
    is_closed_ = true;
    released_.notify_all();
  }

  std::optional<Batch> next() {
    while (true) {
      if (current_ != nullptr) {
        if (std::optional<Batch> batch = current_->executor.next()) return batch;
        release(std::exchange(current_, nullptr));
      }
      current_ = await_next();
      if (current_ == nullptr) return std::nullopt;
      if (current_->error) std::rethrow_exception(current_->error);
      if (current_->first) return std::exchange(current_->first, std::nullopt);
    }
  }

 private:
  static constexpr std::size_t tasks_per_worker = 8;

  /// A morsel and its first rows. The reader computes any others.
  struct Task {
    Task(std::span<const Stage> stages, Execution& execution, std::size_t worker)
        : executor(stages, execution), owner(worker) {}

    PipelineExecutor executor;
    std::size_t owner;
    std::optional<Batch> first;
    std::exception_ptr error;
  };

  void help(std::size_t worker) noexcept {
    std::unique_lock lock(mutex_);
    while (true) {
      released_.wait(lock, [&] { return is_closed_ || !idle_[worker].empty(); });
      if (is_closed_) return;
      work_once(worker, lock);
    }
  }

  void work_once(std::size_t worker, std::unique_lock<std::mutex>& lock) noexcept {
    Task& task = *idle_[worker].back();
    idle_[worker].pop_back();
    ++working_;
    lock.unlock();
    std::optional<std::int64_t> ticket;
    try {
      if (std::optional<Morsel> morsel = queue_.next(task.executor.morsel_rows())) {
        ticket = morsel->ticket;
        task.executor.start(std::move(*morsel));
        task.first = task.executor.next();
      }
    } catch (...) {
      task.error = std::current_exception();
    }
    lock.lock();
    --working_;
    if (ticket) {
      ring_[*ticket % ring_.size()] = &task;
    } else {
      is_closed_ = true;
      if (task.error) broken_ = &task;
    }
    if (!ticket || *ticket == next_ticket() || is_closed_) ready_.notify_one();
  }

  [[nodiscard]] std::int64_t next_ticket() const { return first_ticket_ + read_; }

  Task* await_next() {
    std::unique_lock lock(mutex_);
    while (true) {
      if (Task* task = std::exchange(ring_[next_ticket() % ring_.size()], nullptr)) return task;
      if (is_closed_ && working_ == 0) return broken_;
      if (is_closed_ || idle_[0].empty()) {
        ready_.wait(lock);
      } else {
        work_once(0, lock);
      }
    }
  }

  void release(Task* task) {
    const std::lock_guard lock(mutex_);
    ++read_;
    idle_[task->owner].push_back(task);
    // A wake-up costs as much as a light morsel, so a helper that has run out of tasks waits for several.
    if (task->owner != 0 && idle_[task->owner].size() == tasks_per_worker / 2) released_.notify_all();
  }

  MorselQueue& queue_;
  std::int64_t first_ticket_ = queue_.next_ticket();
  std::deque<Task> tasks_;
  Task* current_ = nullptr;

  std::mutex mutex_;
  std::condition_variable ready_;
  std::condition_variable released_;
  /// The tasks that are ready, by their tickets.
  std::vector<Task*> ring_;
  std::int64_t read_ = 0;
  /// By worker. The one that was used last, whose memory is still in its cache, is used next.
  std::vector<std::vector<Task*>> idle_;
  int working_ = 0;
  bool is_closed_ = false;
  /// A task that failed before it got a morsel.
  Task* broken_ = nullptr;
  std::optional<TaskScheduler::Job> job_;
};

/// Streams one pipeline: alone at first, and with helpers once that pays.
class PipelineStream {
 public:
  PipelineStream(Pipeline pipeline, Execution& execution)
      : pipeline_(std::move(pipeline)),
        execution_(execution),
        queue_(pipeline_.source(), execution, pipeline_.source_profile),
        executor_(pipeline_.stages, execution) {}

  std::optional<Batch> next() {
    while (!exchange_) {
      if (std::optional<Batch> batch = executor_.next()) return batch;
      if (has_work() && queue_.wants_helpers()) {
        exchange_.emplace(pipeline_.stages, executor_, queue_, execution_);
      } else if (std::optional<Morsel> morsel = queue_.next(executor_.morsel_rows())) {
        executor_.start(std::move(*morsel));
      } else {
        return std::nullopt;
      }
    }
    return exchange_->next();
  }

 private:
  /// Whether there is more to do than to hand on the batches of one split.
  [[nodiscard]] bool has_work() const {
    return pipeline_.stages.size() > 1 || pipeline_.stages.front().steps.size() > 1 || queue_.split_count() > 1;
  }

  Pipeline pipeline_;
  Execution& execution_;
  MorselQueue queue_;
  PipelineExecutor executor_;
  std::optional<OrderedExchange> exchange_;
};

}  // namespace

Split stream(Pipelines pipelines, Execution& execution) {
  struct State {
    Pipelines pipelines;
    std::size_t next = 0;
    std::optional<PipelineStream> current;
  };
  const auto state = std::make_shared<State>();
  state->pipelines = std::move(pipelines);
  return [state, &execution]() -> std::optional<Batch> {
    while (true) {
      if (std::optional<Batch> batch = state->current ? state->current->next() : std::nullopt) return batch;
      state->current.reset();
      if (state->next == state->pipelines.size()) return std::nullopt;
      state->current.emplace(std::move(state->pipelines[state->next++]), execution);
    }
  };
}

}  // namespace iskra::inline exec
