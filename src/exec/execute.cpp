#include "exec/execute.h"

#include "exec/physical_planner.h"
#include "exec/stream.h"
#include "vector/gather.h"

namespace iskra::inline exec {
namespace {

int threads_for(const Executable& executable, QueryContext& context) {
  // Threads work ahead, and what they hold must stay a small part of the budget.
  constexpr std::size_t bytes_per_thread = std::size_t{32} << 20;
  const auto affordable =
      static_cast<int>(std::clamp<std::size_t>(context.tracker().limit() / bytes_per_thread, 1, 256));
  const int threads = std::clamp(context.options().threads, 1, affordable);
  // A call such as `rand` must see the rows one after the other.
  const auto is_random = [](const Query& query) { return query.plan && any_operand(*query.plan, is_volatile); };
  return threads > 1 && (is_random(executable.query) || std::ranges::any_of(executable.common_tables, is_random))
             ? 1
             : threads;
}

class QueryStream final : public BatchStream {
 public:
  QueryStream(Executable executable, Schema schema, QueryContext& context, const Tuning& tuning, Profile* profile)
      : executable_(std::move(executable)),
        schema_(std::move(schema)),
        context_(context),
        tuning_(tuning),
        profile_(profile) {}

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  std::optional<Batch> next() override {
    try {
      return read(run_ ? 0 : threads_for(executable_, context_));
    } catch (const Error& error) {
      if (!is_out_of_memory(error) || !run_->execution.scheduler.has_started()) throw;
    }
    // One thread alone may fit the memory limit. It finds the same rows, so it passes over those that are given.
    run_.reset();
    if (profile_ != nullptr) profile_->clear();
    unwanted_ = given_;
    return read(1);
  }

 private:
  /// One attempt at the query.
  struct Run {
    Run(const QueryStream& stream, int threads)
        : execution{stream.context_, stream.tuning_, {stream.context_, threads}, stream.profile_},
          common_tables(stream.executable_.common_tables, execution) {}

    Execution execution;
    CommonTables common_tables;
    Split rows;
  };

  std::optional<Batch> read(int threads) {
    if (!run_) {
      run_.emplace(*this, threads);
      run_->rows =
          stream(PhysicalPlanner(run_->common_tables, run_->execution).pipelines(executable_.query), run_->execution);
    }
    std::optional<Batch> batch = run_->rows();
    for (; batch && unwanted_ >= batch->rows; batch = run_->rows()) unwanted_ -= batch->rows;
    if (batch && unwanted_ > 0) {
      const auto first = static_cast<Index>(std::exchange(unwanted_, 0));
      batch->rows -= first;
      for (Vector& column : batch->columns) column = slice(arena_, column, first, batch->rows);
    }
    given_ += batch ? batch->rows : 0;
    return batch;
  }

  Executable executable_;
  Schema schema_;
  QueryContext& context_;
  Tuning tuning_;
  Profile* profile_;
  std::optional<Run> run_;
  std::int64_t given_ = 0;
  std::int64_t unwanted_ = 0;
  Arena arena_;
};

}  // namespace

std::unique_ptr<BatchStream> execute(Executable executable, Schema schema, QueryContext& context, const Tuning& tuning,
                                     Profile* profile) {
  return std::make_unique<QueryStream>(std::move(executable), std::move(schema), context, tuning, profile);
}

}  // namespace iskra::inline exec
