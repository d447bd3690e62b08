#pragma once

#include <iskra/arrow_abi.h>
#include <iskra/export.h>
#include <iskra/expression.h>
#include <iskra/expression_set.h>
#include <iskra/function.h>
#include <iskra/options.h>
#include <iskra/table.h>
#include <iskra/value.h>

#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace iskra {

inline namespace session {
class Session;
}

/// Options, tables and functions. Threads may share a context while none of them changes it, in SQL or otherwise.
/// `parameters` are the values of the `:name` markers in a text.
class ISKRA_API Context {
 public:
  explicit Context(Options options = {});
  Context(Context&& other) noexcept;
  Context& operator=(Context&& other) noexcept;
  ~Context();

  /// Compiles an expression over the columns of a schema such as `id INT, values ARRAY<INT>`.
  [[nodiscard]] Expression compile(std::string_view expression, std::string_view schema = "",
                                   const NamedValues& parameters = {}) const;
  [[nodiscard]] Expression compile(std::string_view expression, Schema schema,
                                   const NamedValues& parameters = {}) const;

  /// Compiles expressions that read the columns and, in any order, one another. A column hides a member of its name.
  /// One error tells of all members that do not compile.
  [[nodiscard]] ExpressionSet compile_set(const std::vector<NamedExpression>& members, std::string_view schema = "",
                                          const NamedValues& parameters = {}) const;
  [[nodiscard]] ExpressionSet compile_set(const std::vector<NamedExpression>& members, Schema schema,
                                          const NamedValues& parameters = {}) const;

  /// Runs statements that are separated by `;`, and gives the rows of the last.
  Table sql(std::string_view statements, const NamedValues& parameters = {}, const CallLimits& limits = {});
  /// The same as a stream of record batches, which are computed as they are read. The caller releases it.
  [[nodiscard]] ArrowArrayStream stream(std::string_view statements, const NamedValues& parameters = {},
                                        const CallLimits& limits = {});

  /// Makes the table's present rows known by a name, or replaces those that were.
  void add_table(std::string_view name, const Table& table);
  /// The same for a stream of record batches, which it takes over. A column that cannot be converted, such as one of a
  /// type that SQL lacks, is an error only for a query that reads it.
  void add_table(std::string_view name, ArrowArrayStream& stream);

  /// Adds or replaces a function, whose SQL types follow from those of `body`. Only a `std::optional` or `Value`
  /// parameter sees NULLs. `body` may call iskra, and is called by as many threads as evaluate it.
  template <class Body>
  void define(std::string_view name, Body body, Purity purity = Purity::impure) {
    define(name, detail::erase_types<true>(std::function(std::move(body)), purity));
  }
  /// The same with stated types, for a body that takes or returns a `Value`.
  template <class Body>
  void define(std::string_view name, const Signature& signature, Body body, Purity purity = Purity::impure) {
    define(name, with_types(detail::erase_types<false>(std::function(std::move(body)), purity), signature));
  }
  void define(std::string_view name, HostFunction function);

 private:
  static HostFunction with_types(HostFunction function, const Signature& signature);
  [[nodiscard]] Session& session() const;

  std::unique_ptr<Session> session_;
};

/// The words, literals and symbols of a SQL text, as views into it. White space and comments are left out.
[[nodiscard]] ISKRA_API std::vector<std::string_view> sql_tokens(std::string_view text);

/// Compiles and evaluates an expression once, over a row of named values.
[[nodiscard]] ISKRA_API Value evaluate(std::string_view expression, const NamedValues& row = {}, Options options = {});

}  // namespace iskra
