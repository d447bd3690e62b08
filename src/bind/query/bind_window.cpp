// A window's partition, order and frame.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bind/query/query_binder.h"
#include "expr/collation.h"
#include "expr/program.h"
#include "types/coercion.h"
#include "vector/compare.h"

namespace iskra::inline bind {
namespace {

using Written = ast::FrameBound::Form;

[[noreturn]] void refuse_frame(std::string_view reason, std::string_view message) {
  throw Error(fmt::format("DATATYPE_MISMATCH.{}", reason), message);
}

/// Whether a RANGE frame over a key of this type takes a distance of that one.
bool measures(const Type& distance, const Type& key) {
  if (key.is(Kind::date)) {
    return distance.is(Kind::int32) || distance.is(Kind::year_month) ||
           distance == Type::interval(IntervalUnit::day, IntervalUnit::day);
  }
  if (key.is_datetime()) return distance.is_ansi_interval() || distance.is(Kind::interval);
  return distance == key && (key.is_numeric() || key.is_ansi_interval());
}

struct Side {
  WindowBound bound;
  std::string display;
  /// The constant distance from the current row, with its sign, and for a RANGE frame the key at that distance.
  NodePtr distance;
  NodePtr limit;
};

class FrameBinder {
 public:
  FrameBinder(Binder& binder, const Binder::BindPart& bind, std::span<const Ordering> order, bool by_range, Span span)
      : binder_(binder), bind_(bind), order_(order), by_range_(by_range), span_(std::move(span)) {}

  Side side(const ast::FrameBound& written) {
    if (written.form == Written::unbounded_preceding) return {{}, "UNBOUNDED PRECEDING"};
    if (written.form == Written::unbounded_following) return {{}, "UNBOUNDED FOLLOWING"};
    if (by_range_ && order_.empty()) refuse_frame("RANGE_FRAME_WITHOUT_ORDER", "A RANGE frame needs ORDER BY.");
    if (written.form == Written::current_row) {
      return {{by_range_ ? WindowBound::Form::peers : WindowBound::Form::rows}, "CURRENT ROW"};
    }
    const Bound offset = bind_(*written.offset);
    if (!offset.node->is_foldable())
      refuse_frame("SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE", "A frame's bound is a constant.");
    if (by_range_ && order_.size() > 1) refuse_frame("RANGE_FRAME_MULTI_ORDER", "This RANGE frame needs just one key.");
    const Type type = distance_type(offset.node->type);
    const bool precedes = written.form == Written::preceding;
    NodePtr distance = binder_.cast(offset.node, type, CastStyle::by_mode, span_);
    if (precedes) distance = binder_.call("negative", {{distance}}, span_);
    distance = compute_constant(distance, binder_.context());
    if (distance->is_null()) refuse_frame("UNEXPECTED_NULL", "A frame's bound cannot be NULL.");
    // Spark names a preceding bound that it has cast as a following one.
    std::string display = !precedes                   ? offset.display + " FOLLOWING"
                          : type == offset.node->type ? offset.display + " PRECEDING"
                                                      : fmt::format("(- {}) FOLLOWING", offset.display);
    if (by_range_)
      return {{WindowBound::Form::value, sign_of(*distance)}, std::move(display), distance, limit_at(distance)};
    return {{WindowBound::Form::rows, distance->constant().as<std::int32_t>()}, std::move(display), distance};
  }

 private:
  [[nodiscard]] Type distance_type(const Type& written) const {
    if (!by_range_) {
      if (!written.is(Kind::int32)) refuse_frame("SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE", "ROWS counts in INT.");
      return written;
    }
    const Type& key = order_.front().key.node->type;
    Type type = !key.is_datetime() && can_cast(written, key, binder_.settings.mode) ? key : written;
    if (!measures(type, key)) {
      const bool is_amount = type.is_numeric() || type.is_ansi_interval() || type.is(Kind::interval);
      refuse_frame(is_amount ? "RANGE_FRAME_INVALID_TYPE" : "SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE",
                   fmt::format("A RANGE frame over {} takes no bound of type {}.", key.to_sql(), written.to_sql()));
    }
    return type;
  }

  static std::int64_t sign_of(const Node& distance) {
    return with_flat_type(distance.constant().vector->storage,
                          [&]<class T>(T zero) { return less_value(distance.constant().as<T>(), zero) ? -1 : 1; });
  }

  /// It is NULL where it lies beyond the key's type, but for an integer in the legacy mode, which wraps.
  NodePtr limit_at(const NodePtr& distance) {
    const auto& [key, direction] = order_.front();
    const bool wraps = key.node->type.is_integral() && binder_.settings.is_legacy();
    const std::string_view function = direction.descending ? (wraps ? "-" : "try_subtract") : (wraps ? "+" : "try_add");
    const NodePtr moved = binder_.call(function, {{key.node}, {distance}}, span_);
    return binder_.cast(moved, key.node->type, CastStyle::attempt, span_);
  }

  Binder& binder_;
  const Binder::BindPart& bind_;
  std::span<const Ordering> order_;
  bool by_range_;
  Span span_;
};

void check_sides(const ast::Window::Frame& frame, const Side& start, const Side& end) {
  if (frame.start.form == Written::unbounded_following || frame.end.form == Written::unbounded_preceding) {
    refuse_frame("SPECIFIED_WINDOW_FRAME_INVALID_BOUND", "The frame ends before it starts.");
  }
  if (!start.distance || !end.distance) return;
  if (!start.distance->type.is(end.distance->type.kind())) {
    refuse_frame("SPECIFIED_WINDOW_FRAME_DIFF_TYPES", "The bounds of the frame have different types.");
  }
  if (compare(start.distance->constant(), end.distance->constant()) > 0) {
    refuse_frame("SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON", "The frame ends before it starts.");
  }
}

/// Sets the call's bounds, adds those that are values to the node, and gives the frame's name.
std::string bind_frame(Binder& binder, const ast::Window& window, std::span<const Ordering> order,
                       const Binder::BindPart& bind, WindowSpec& call, Node& node) {
  const Written default_end = order.empty() ? Written::unbounded_following : Written::current_row;
  const auto frame =
      window.frame.value_or(ast::Window::Frame{!order.empty(), {Written::unbounded_preceding}, {default_end}});
  FrameBinder frame_binder(binder, bind, order, frame.by_range, node.span);
  const Side start = frame_binder.side(frame.start);
  const Side end = frame_binder.side(frame.end);
  check_sides(frame, start, end);
  call.start = start.bound;
  call.end = end.bound;
  for (const Side* side : {&start, &end}) {
    node.name += fmt::format(" {}:{}", static_cast<int>(side->bound.form), side->bound.offset);
    if (side->limit) node.arguments.push_back(side->limit);
  }
  return fmt::format("{} BETWEEN {} AND {}", frame.by_range ? "RANGE" : "ROWS", start.display, end.display);
}

/// Gives the name of the frame that the function runs over.
std::string check_function(const WindowSpec& call, const ast::Window& window, std::string frame) {
  const std::string& name = call.plain->name;
  const auto* function = call.plain->is<WindowCall>() ? call.plain->as<WindowCall>()->function.get() : nullptr;
  if (function == nullptr) {
    const bool is_whole = call.start.form == WindowBound::Form::unbounded && call.end.form == call.start.form;
    if (call.plain->as<AggregateCall>()->function->needs_whole_partition && !(is_whole && call.order.empty())) {
      throw Error("INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC",
                  "This aggregate's window takes no ORDER BY and no frame.");
    }
    return frame;
  }
  if (call.order.empty())
    throw Error("WINDOW_FUNCTION_FRAME_NOT_ORDERED", fmt::format("`{}` needs ORDER BY in its window.", name));
  if (function->own_frame.empty()) return frame;
  if (window.frame && frame != function->own_frame) {
    throw Error("WINDOW_FUNCTION_AND_FRAME_MISMATCH", fmt::format("`{}` takes no frame.", name));
  }
  return function->own_frame;
}

}  // namespace

Bound bind_window(Binder& binder, const Bound& plain, const ast::Window& window, const Binder::BindPart& bind) {
  const auto call = std::make_shared<WindowSpec>();
  call->plain = plain.node;
  call->partition_keys = window.partition_by.size();
  std::vector<NodePtr> keys;
  std::string display;
  for (const ast::ExpressionPtr& written : window.partition_by) {
    const Bound key = bind(*written);
    if (!key.node->type.is_orderable()) {
      throw Error("EXPRESSION_TYPE_IS_NOT_ORDERABLE",
                  fmt::format("PARTITION BY sorts, and {} values have no order.", key.node->type.to_sql()),
                  written->span);
    }
    display += (keys.empty() ? "PARTITION BY " : ", ") + key.display;
    keys.push_back(collation_key(key.node));
  }
  if (!keys.empty()) display += ' ';

  Node node = *plain.node;
  node.form = WindowCall{nullptr, call};
  node.name += fmt::format(" over {}", keys.size());
  std::vector<Ordering> order;
  for (const ast::SortKey& written : window.order_by) {
    const auto& [key, direction] = order.emplace_back(ordering_of(written, bind(*written.value)));
    keys.push_back(collation_key(key.node));
    call->order.push_back(direction);
    node.name += fmt::format(" {:d}{:d}", direction.descending, direction.nulls_first);
  }
  if (!order.empty()) display += fmt::format("ORDER BY {} ", display_of(order));
  display += check_function(*call, window, bind_frame(binder, window, order, bind, *call, node));
  node.arguments.append_range(keys);
  return {finish(std::move(node)), fmt::format("{} OVER ({})", plain.display, display)};
}

}  // namespace iskra::inline bind
