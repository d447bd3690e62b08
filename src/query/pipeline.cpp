#include <chrono>

#include "query/crew.h"
#include "query/operators.h"

namespace iskra::inline query {
namespace {

class Pipeline final : public Operator {
 public:
  Pipeline(Stream input, std::vector<Stage> stages, Schema schema, const Execution& execution)
      : Operator(std::move(schema)),
        execution_(execution),
        stages_(std::move(stages)),
        slicer_(std::move(input), execution.context),
        lane_(stages_, execution.context, execution.batch_rows) {}

  std::optional<Batch> next() override {
    while (true) {
      if (std::optional<Batch> batch = crew_ ? crew_->next() : lane_.next()) return batch;
      crew_.reset();
      std::optional<Morsel> morsel = slicer_.next(lane_.preferred_rows(), false);
      if (!morsel) break;
      if (wants_crew()) {
        slicer_.put_back(std::move(*morsel));
        crew_.emplace(Crew::Job{stages_, slicer_, execution_.context, lane_.preferred_rows(), execution_.batch_rows},
                      std::exchange(execution_.threads, 1));
      } else {
        morsel_ = std::move(*morsel);
        lane_.start(morsel_);
      }
    }
    slicer_.finish();
    return std::nullopt;
  }

 private:
  /// Threads start once the work has lasted longer than it takes to start them.
  bool wants_crew() {
    constexpr std::chrono::microseconds patience(100);
    if (execution_.threads == 1) return false;
    const auto now = std::chrono::steady_clock::now();
    if (morsels_++ == 0) started_ = now;
    return morsels_ > 3 && now - started_ > patience;
  }

  Execution execution_;
  std::vector<Stage> stages_;
  Slicer slicer_;
  Lane lane_;
  Morsel morsel_;
  std::int64_t morsels_ = 0;
  std::chrono::steady_clock::time_point started_;
  std::optional<Crew> crew_;
};

}  // namespace

Stream pipeline(Stream input, std::vector<Stage> stages, Schema schema, const Execution& execution) {
  return std::make_unique<Pipeline>(std::move(input), std::move(stages), std::move(schema), execution);
}

}  // namespace iskra::inline query
