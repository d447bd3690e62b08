// The syntax tree of an expression. It keeps what was written; the binder gives it meaning.
#pragma once

#include <iskra/error.h>
#include <iskra/type.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace iskra::ast {

struct Expression;
struct Query;
using ExpressionPtr = std::shared_ptr<const Expression>;
using QueryPtr = std::shared_ptr<const Query>;

struct Literal {
  enum class Form : std::uint8_t {
    null,
    boolean,  // `text` is "true" or "false"
    number,   // as written, with its sign and suffix: "-1.5E3D"
    string,   // with escapes resolved and adjacent pieces joined
    typed,    // `prefix` is the word before the string, in lower case: x, date, timestamp_ntz, interval ...
  };
  Form form;
  std::string text;
  std::string prefix;
};

/// `INTERVAL 1 day -2 hours` has two parts; `INTERVAL '1-2' YEAR TO MONTH` has one, with a `to_unit`.
struct IntervalLiteral {
  struct Part {
    std::string value;  // without its sign or quotes
    bool negated = false;
    bool quoted = false;
    std::string unit;  // in lower case, as written
    std::string to_unit;
  };
  std::vector<Part> parts;
};

/// A column, variable or field reached by names alone: `t.s.val`.
struct Name {
  std::vector<std::string> parts;
};

/// `*`, `t.*` or `* EXCEPT (a, s.b)`.
struct Star {
  std::vector<std::string> qualifier;
  std::vector<Name> except;
};

/// `:name`.
struct Parameter {
  std::string name;
};

/// `f(x).field`.
struct Member {
  ExpressionPtr base;
  std::string field;
};

/// `base[index]`.
struct Subscript {
  ExpressionPtr base;
  ExpressionPtr index;
};

/// `value AS name`, in a select list or a struct. A generator may have several names.
struct Alias {
  ExpressionPtr value;
  std::vector<std::string> names;
};

struct Lambda {
  std::vector<std::string> parameters;
  ExpressionPtr body;
};

/// CAST, TRY_CAST and `::`.
struct Cast {
  ExpressionPtr value;
  Type type;
  bool is_try = false;
};

/// Binary operators applied from left to right: `a + b - c`. It is flat, so a long chain needs no deep recursion.
struct Chain {
  struct Link {
    std::string function;  // as written, in lower case: "+", "div", "and", "<>", "||"
    ExpressionPtr operand;
  };
  ExpressionPtr first;
  std::vector<Link> links;
};

struct SortKey {
  ExpressionPtr value;
  bool descending = false;
  std::optional<bool> nulls_first;
};

struct FrameBound {
  enum class Form : std::uint8_t { unbounded_preceding, preceding, current_row, following, unbounded_following };
  Form form;
  ExpressionPtr offset;
};

/// What follows OVER: a name, or the rest.
struct Window {
  struct Frame {
    bool by_range = false;
    FrameBound start;
    FrameBound end;
  };
  std::string name;
  std::vector<ExpressionPtr> partition_by;
  std::vector<SortKey> order_by;
  std::optional<Frame> frame;
};

struct NamedArgument {
  std::string name;
  ExpressionPtr value;
};

/// A function call, and all syntax that means one:
///
///     -x, +x, ~x, NOT x         -(x), positive(x), ~(x), not(x)
///     x IS NULL, IS NOT NULL    isnull(x), isnotnull(x); isunknown(x) and isnotunknown(x) likewise
///     x IS TRUE                 <=>(x, true); IS NOT DISTINCT FROM likewise; their negations are under not()
///     x IN (a, b), BETWEEN      in(x, a, b), between(x, low, high)
///     x LIKE p ESCAPE e         like(x, p, e); ilike and rlike likewise
///     x LIKE ANY (p, q)         likeany(x, p, q); likeall, notlikeany and notlikeall likewise
///     CASE WHEN c THEN v ELSE e when(c, v, e)
///     CASE x WHEN k THEN v      case(x, k, v)
///     (a, b AS c)               struct(a, b AS c)
///     x COLLATE c               collate(x, 'c')
///     v:a.b[0]                  :(v, '$.a.b[0]') AS b
///     extract(f FROM x)         extract('f', x); timestampadd(unit, ...) and timestampdiff(unit, ...) likewise
///     trim(LEADING t FROM x)    ltrim(t, x); rtrim and trim likewise
struct Call {
  std::string function;  // in lower case
  /// The catalog and the schema before its name.
  std::vector<std::string> qualifier;
  std::vector<ExpressionPtr> arguments;
  std::vector<NamedArgument> named_arguments;
  bool distinct = false;
  std::optional<bool> ignore_nulls;
  std::vector<SortKey> within_group;
  ExpressionPtr filter;
  std::shared_ptr<const Window> over;
};

/// `(query)`, `EXISTS (query)` and `operands IN (query)`.
struct Subquery {
  enum class Form : std::uint8_t { scalar, exists, in };

  Form form;
  QueryPtr query;
  std::vector<ExpressionPtr> operands;
};

struct Expression {
  std::variant<Literal, IntervalLiteral, Name, Star, Parameter, Member, Subscript, Alias, Lambda, Cast, Chain, Call,
               Subquery>
      form;
  Span span;

  template <class Form>
  [[nodiscard]] const Form* as() const {
    return std::get_if<Form>(&form);
  }
};

}  // namespace iskra::ast
