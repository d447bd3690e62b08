#include "exec/operators/generate.h"

#include "exec/operators/fan_out.h"
#include "vector/gather.h"

namespace iskra::inline exec {
namespace {

class Generate final : public Cursor {
 public:
  Generate(std::vector<Index> fields, bool outer) : fields_(std::move(fields)), outer_(outer) {}

  void start(Batch input) override {
    input_ = std::move(input);
    const Vector& arrays = input_.columns.back();
    fan_out_.start(arrays.starts(), arrays.ends, arrays.valid, input_.rows, outer_);
  }

  [[nodiscard]] std::int64_t remaining() const override { return fan_out_.remaining(); }
  void advance(Index count) override { fan_out_.advance(count); }

  void read(Chunk& chunk, Index count) override {
    Arena& arena = chunk.arena;
    const FanOut::Pairs pairs = fan_out_.read(arena, count);
    chunk.batch.rows = count;
    for (const Vector& column : std::span(input_.columns).first(input_.columns.size() - 1)) {
      chunk.batch.columns.push_back(gather(arena, column, pairs.rows));
    }
    const Vector& arrays = input_.columns.back();
    const Vector& all = arrays.elements();
    auto* fields = arena.allocate<Vector>(fields_.size());
    std::ranges::transform(fields_, fields, [&](Index field) { return all.field(field); });
    const Vector wanted = record_vector(fields, fields_.size(), all.size, all.valid);
    const bool are_in_line = arrays.is_packed() && arrays.valid == nullptr && !outer_;
    const Vector structs = are_in_line ? slice(arena, wanted, pairs.positions.front(), count)
                                       : gather(arena, wanted, pairs.positions, pairs.present);
    for (std::size_t i = 0; i < fields_.size(); ++i) chunk.batch.columns.push_back(field_of(arena, structs, i));
  }

 private:
  std::vector<Index> fields_;
  bool outer_;
  Batch input_;
  FanOut fan_out_;
};

}  // namespace

MakeCursor generate(std::vector<Index> fields, bool outer) {
  return [fields = std::move(fields), outer](QueryContext& /*context*/) {
    return std::make_unique<Generate>(fields, outer);
  };
}

}  // namespace iskra::inline exec
