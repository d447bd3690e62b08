// ORDER BY. With a LIMIT, it holds few more rows than that.
#include "query/operators.h"
#include "vector/column_collection.h"
#include "vector/compare.h"
#include "vector/gather.h"
#include "vector/mask.h"

namespace iskra::inline query {
namespace {

/// The rows that come before a value, and those that tie with it where `ties` count.
Mask rows_before(Arena& arena, const Vector& keys, Cell bound, Direction direction, bool ties) {
  auto* before = arena.allocate<std::uint8_t>(keys.size);
  if (!is_flat(keys.storage) || bound.is_null()) {
    for (Index row = 0; row < keys.size; ++row) before[row] = compare({&keys, row}, bound, direction) < (ties ? 1 : 0);
    return before;
  }
  with_flat_type(keys.storage, [&]<class T>(T) {
    // Not to be after the bound is the opposite of the bound's being before.
    const auto compute = [&](auto test) {
      tabulate(before, keys.size, [=, values = keys.values<T>()](Index row) { return test(values[row]) != ties; });
    };
    if (const T limit = bound.as<T>(); direction.descending == ties) {
      compute([limit](T value) { return less_value(value, limit); });
    } else {
      compute([limit](T value) { return less_value(limit, value); });
    }
  });
  if (keys.valid == nullptr) return before;
  return direction.nulls_first ? either(arena, before, without(arena, nullptr, keys.valid, keys.size), keys.size)
                               : both(arena, before, keys.valid, keys.size);
}

class Sorted final : public Operator {
 public:
  Sorted(Stream input, std::size_t carried, std::vector<PlacedKey> keys, std::optional<Index> wanted,
         const Execution& execution)
      : Operator(schema_with(*input, carried, {})),
        input_(std::move(input)),
        keys_(std::move(keys)),
        wanted_(wanted),
        execution_(execution),
        arena_(&execution.context.tracker()),
        rows_(new_store()) {}

  std::optional<Batch> next() override {
    if (input_) {
      while (const std::optional<Batch> batch = input_->next()) add(*batch);
      input_.reset();
      remaining_ = sort();
    }
    if (remaining_.empty()) return std::nullopt;
    arena_.reset();
    const auto rows = remaining_.first(std::min<std::size_t>(remaining_.size(), execution_.batch_rows));
    remaining_ = remaining_.subspan(rows.size());
    Batch batch{.rows = static_cast<Index>(rows.size())};
    for (const Vector& column : rows_->columns().first(schema().size())) {
      batch.columns.push_back(gather(arena_, column, rows));
    }
    return batch;
  }

 private:
  [[nodiscard]] std::unique_ptr<ColumnCollection> new_store() const {
    return std::make_unique<ColumnCollection>(input_->schema(), &execution_.context.tracker());
  }

  /// The wanted rows of the store, in order.
  std::span<const Index> sort() {
    sorter_.emplace(execution_.context, rows_->size());
    for (const PlacedKey& key : keys_) sorter_->refine(rows_->columns()[key.position], key.direction);
    return sorter_->order().first(std::min(rows_->size(), wanted_.value_or(rows_->size())));
  }

  void add(const Batch& batch) {
    if (is_full_) {
      arena_.reset();
      const auto [position, direction] = keys_.front();
      const Cell last{&rows_->columns()[position], *wanted_ - 1};
      const Mask contenders = rows_before(arena_, batch.columns[position], last, direction, keys_.size() > 1);
      rows_->append(batch.columns, rows_in(arena_, contenders, batch.rows));
    } else {
      rows_->append(batch.columns, batch.rows);
    }
    constexpr Index slack = 64;
    if (wanted_.value_or(0) == 0 || rows_->size() / 2 - slack < *wanted_) return;
    std::unique_ptr<ColumnCollection> best = new_store();
    best->append(rows_->columns(), sort());
    rows_ = std::move(best);
    is_full_ = true;
  }

  Stream input_;
  std::vector<PlacedKey> keys_;
  std::optional<Index> wanted_;
  Execution execution_;
  Arena arena_;
  std::unique_ptr<ColumnCollection> rows_;
  /// Whether the store starts with as many sorted rows as are wanted.
  bool is_full_ = false;
  std::optional<Sorter> sorter_;
  std::span<const Index> remaining_;
};

}  // namespace

Stream sorted(Stream input, std::size_t carried, std::vector<PlacedKey> keys, std::optional<Index> wanted,
              const Execution& execution) {
  return std::make_unique<Sorted>(std::move(input), carried, std::move(keys), wanted, execution);
}

}  // namespace iskra::inline query
