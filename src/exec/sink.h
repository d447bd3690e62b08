// The end of a pipeline whose rows an operator needs all at once.
#pragma once

#include <atomic>
#include <deque>

#include "exec/execution.h"
#include "exec/pipeline.h"

namespace iskra::inline exec {

class Sequencer;

/// One of the threads that feed a sink.
///
/// A sink does its work in numbered steps. Each step sees the batches in the order of the rows, one at a time, so that
/// no result depends on the threads. Different threads can be in different steps at once.
class Worker {
 public:
  Worker(Sequencer* sequencer, int index) : sequencer_(sequencer), index_(index) {}

  /// Less than the scheduler's threads.
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] bool is_alone() const { return sequencer_ == nullptr; }

  /// Calls `work` once all earlier rows have passed this step. For a batch, the steps must ascend; any may be left out.
  template <class Work>
  void in_order(std::size_t step, Work work) {
    if (sequencer_ != nullptr) await(step);
    work();
    if (sequencer_ != nullptr && has_last_batch) pass(step);
  }

  /// Whether no other batch of the morsel follows.
  bool has_last_batch = false;

 private:
  void await(std::size_t step);
  void pass(std::size_t step);

  Sequencer* sequencer_;
  int index_;
};

class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  /// Threads call it at the same time.
  virtual void add(const Batch& batch, Worker& worker) = 0;
};

/// Gives a sink all rows of the pipelines. Throws the error of the first row that has one.
void drain(Pipelines pipelines, Sink& sink, Execution& execution, OperatorProfile* profile);

}  // namespace iskra::inline exec
