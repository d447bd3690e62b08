#include "api/inputs.h"

#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>

#include "api/workspace.h"
#include "base/names.h"
#include "base/utf8.h"
#include "vector/arrow/import.h"
#include "vector/gather.h"

namespace iskra {

InputColumns::InputColumns(std::span<const NodePtr> expressions, Environment given) : environment(std::move(given)) {
  const Schema& schema = environment.schema;
  std::vector<bool> is_read(schema.size());
  for (const NodePtr& expression : expressions) {
    for_each_node(*expression, [&is_read](const Node& node) {
      const auto* variable = node.as<VariableRef>();
      if (variable != nullptr && variable->scope == row_scope) is_read[variable->position] = true;
    });
  }
  for (std::size_t i = 0; i < schema.size(); ++i) {
    if (is_read[i]) read_.push_back({i, {.size = 1, .storage = storage_of(schema[i].type)}});
  }
}

Schema InputColumns::columns() const {
  Schema columns;
  for (const Read& input : read_) columns.push_back(environment.schema[input.position]);
  return columns;
}

Vector InputColumns::converted(Arena& arena, const Value& value, std::size_t position) const try {
  return to_vector(arena, value, environment.schema[position].type, *environment.settings.zone);
} catch (const Error& error) {
  throw in_column(error, environment.schema[position]);
}

Vector InputColumns::converted(Arena& arena, const Vector& given, const Type& type, std::size_t position) const try {
  const Type& wanted = environment.schema[position].type;
  Builder out(arena, wanted, given.size);
  for (Index row = 0; row < given.size; ++row)
    append_value(out, ValueAccess::shared({&given, row}, type, nullptr), wanted, *environment.settings.zone);
  return out.finish();
} catch (const Error& error) {
  throw in_column(error, environment.schema[position]);
}

std::vector<Value> InputColumns::arrange(const NamedValues& row) const {
  std::vector<Value> values(environment.schema.size());
  for (const Read& input : read_) {
    const std::string& name = environment.schema[input.position].name;
    const auto found = std::ranges::find_if(row, [&](const NamedValue& given) { return same_name(given.first, name); });
    if (found == row.end()) throw Error("UNRESOLVED_COLUMN", fmt::format("The row has no `{}`.", name));
    values[input.position] = found->second;
  }
  return values;
}

const Vector* InputColumns::of_json(Arena& arena, std::string_view object) const {
  std::call_once(has_reader_, [this] {
    // The schema is bound already, so the meaning of the word TIMESTAMP no longer matters.
    reader_ = std::make_unique<const JsonReader>(Type::structure(columns()), FormatOptions(),
                                                 Settings{.zone = environment.settings.zone}, false);
  });
  const auto refuse = [](std::string_view fault) {
    throw Error("MALFORMED_RECORD_IN_PARSING", fmt::format("The row's JSON is malformed: {}.", fault));
  };
  if (!is_valid_utf8(object)) refuse("it is not UTF-8");
  if (object.starts_with("\uFEFF")) object.remove_prefix(3);
  JsonCursor json(object, reader_->dialect());
  if (json.peek() != '{') refuse("it is no object");
  Builder out(arena, reader_->type(), 1);
  if (const auto fault = reader_->read(out, json, object))
    refuse(fmt::format("{} at byte {}", fault->message, fault->position - object.data()));
  if (!json.at_end() || json.failed()) refuse("text follows the object");

  const Vector record = out.finish();
  auto* vectors = arena.allocate<Vector>(environment.schema.size());
  for (std::size_t i = 0; i < read_.size(); ++i) vectors[read_[i].position] = record.field(i);
  return vectors;
}

std::unique_ptr<BatchStream> InputColumns::import(ArrowArrayStream& stream) const {
  const auto is_wanted = [wanted = columns()](const Field& column) {
    return std::ranges::any_of(wanted, [&](const Field& input) { return same_name(input.name, column.name); });
  };
  return import_stream(stream, is_wanted, Dictionaries::keep);
}

void InputColumns::for_each_frame(BatchStream& batches, QueryContext& context,
                                  const std::function<void(EvalContext&)>& compute,
                                  const std::function<void(EvalContext&)>& keep) const {
  const Schema& given = batches.schema();
  std::vector<std::size_t> sources;
  for (const Read& input : read_)
    sources.push_back(position_of(environment.schema[input.position].name, given, "UNRESOLVED_COLUMN"));

  const InterruptScope interrupts(context);
  const Workspace arena(&context.tracker());
  const auto variables = [&](const Batch& batch, Index first, Index size) {
    auto* vectors = arena->allocate<Vector>(environment.schema.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const std::size_t position = read_[i].position;
      const Vector part = slice(*arena, batch.columns[sources[i]], first, size);
      const Type& type = given[sources[i]].type;
      vectors[position] =
          type == environment.schema[position].type ? part : converted(*arena, expand(*arena, part), type, position);
    }
    return vectors;
  };

  Index most_rows = 4096;
  while (const std::optional<Batch> batch = batches.next()) {
    for (Index first = 0; first < batch->rows;) {
      context.check();
      std::optional<EvalContext> frame;
      first += fit_in_memory(most_rows, batch->rows - first, [&](Index count) {
        arena->reset();
        compute(frame.emplace(EvalContext{context, *arena, count, variables(*batch, first, count)}));
      });
      keep(*frame);
    }
  }
}

}  // namespace iskra
