#include "exec/sink.h"

#include <limits>
#include <thread>

#include "exec/pipeline_executor.h"

namespace iskra::inline exec {

/// Knows which morsel each thread has, and how many of the sink's steps it has passed.
class Sequencer {
 public:
  /// Ends the work on a morsel that comes after an error.
  struct Abandoned {};

  explicit Sequencer(int threads) : progress_(threads) {}

  void claim(int worker, std::int64_t ticket) { progress_[worker].value = ticket << step_bits; }
  void release(int worker) { progress_[worker].value = idle; }
  [[nodiscard]] bool has_failed() const { return failed_ticket_ != idle; }

  /// Keeps the error of the earliest morsel.
  void fail(int worker, std::exception_ptr error) {
    const std::lock_guard lock(mutex_);
    if (const std::int64_t ticket = ticket_of(worker); ticket < failed_ticket_) {
      error_ = std::move(error);
      failed_ticket_ = ticket;
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

  void pass(int worker, std::size_t step) {
    progress_[worker].value = ticket_of(worker) << step_bits | static_cast<std::int64_t>(step + 1);
  }

  void await(int worker, std::size_t step) const {
    // The wait is usually far shorter than a sleep.
    constexpr int most_yields = 1000;
    const std::int64_t ticket = ticket_of(worker);
    const auto is_in_the_way = [&](const Progress& other) {
      const std::int64_t value = other.value;
      return value >> step_bits < ticket && static_cast<std::size_t>(value & step_mask) <= step;
    };
    for (int attempt = 0; std::ranges::any_of(progress_, is_in_the_way); ++attempt) {
      if (attempt < most_yields) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      }
    }
    if (failed_ticket_ < ticket) throw Abandoned();
  }

 private:
  static constexpr int step_bits = 24;
  static constexpr std::int64_t step_mask = (1 << step_bits) - 1;
  static constexpr std::int64_t idle = std::numeric_limits<std::int64_t>::max();

  /// The ticket and the steps passed, in one word so that they change together. Each has a cache line.
  struct alignas(64) Progress {
    std::atomic<std::int64_t> value = idle;
  };

  [[nodiscard]] std::int64_t ticket_of(int worker) const { return progress_[worker].value >> step_bits; }

  std::vector<Progress> progress_;
  std::mutex mutex_;
  std::atomic<std::int64_t> failed_ticket_ = idle;
  std::exception_ptr error_;
};

void Worker::await(std::size_t step) { sequencer_->await(index_, step); }
void Worker::pass(std::size_t step) { sequencer_->pass(index_, step); }

namespace {

/// Runs one pipeline into a sink: alone at first, and with helpers once that pays.
class Drain {
 public:
  Drain(const Pipeline& pipeline, Sink& sink, Execution& execution, OperatorProfile* profile)
      : pipeline_(pipeline),
        sink_(sink),
        execution_(execution),
        profile_(profile),
        queue_(pipeline.source(), execution, pipeline.source_profile),
        executor_(pipeline.stages, execution) {}

  void run() {
    Worker alone(nullptr, 0);
    while (!queue_.wants_helpers()) {
      std::optional<Morsel> morsel = queue_.next(executor_.morsel_rows());
      if (!morsel) return;
      feed(executor_, std::move(*morsel), alone);
    }
    queue_.share();
    Sequencer sequencer(execution_.scheduler.threads());
    {
      const TaskScheduler::Job job(execution_.scheduler, [&](int index) { work(sequencer, index); });
      work(sequencer, 0);
    }
    sequencer.rethrow();
  }

 private:
  void feed(PipelineExecutor& executor, Morsel morsel, Worker& worker) {
    executor.start(std::move(morsel));
    while (const std::optional<Batch> batch = executor.next()) {
      const Stopwatch stopwatch(profile_);
      worker.has_last_batch = !worker.is_alone() && executor.is_exhausted();
      sink_.add(*batch, worker);
    }
  }

  void work(Sequencer& sequencer, int index) noexcept {
    try {
      Worker worker(&sequencer, index);
      PipelineExecutor executor(pipeline_.stages, execution_);
      executor.learn_from(executor_);
      const std::function claim = [&](std::int64_t ticket) { sequencer.claim(index, ticket); };
      while (!sequencer.has_failed()) {
        std::optional<Morsel> morsel = queue_.next(executor.morsel_rows(), claim);
        if (!morsel) break;
        feed(executor, std::move(*morsel), worker);
        sequencer.release(index);
      }
    } catch (...) {
      // An abandoned morsel comes after the error that is kept.
      sequencer.fail(index, std::current_exception());
    }
    sequencer.release(index);
  }

  const Pipeline& pipeline_;
  Sink& sink_;
  Execution& execution_;
  OperatorProfile* profile_;
  MorselQueue queue_;
  PipelineExecutor executor_;
};

}  // namespace

void drain(Pipelines pipelines, Sink& sink, Execution& execution, OperatorProfile* profile) {
  for (Pipeline& pipeline : pipelines) {
    std::make_unique<Drain>(pipeline, sink, execution, profile)->run();
    pipeline = {};
  }
}

}  // namespace iskra::inline exec
