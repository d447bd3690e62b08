#include "random_query.h"

#include <fmt/format.h>

#include <initializer_list>
#include <vector>

namespace iskra::testing {

const std::string_view random_tables = R"(
CREATE TEMP VIEW p AS VALUES (1, 1, 'a', 0D), (2, NULL, 'b', -0D), (2, 3, NULL, 1D), (NULL, 1, 'a', double('NaN')), (5, 2, 'a long text, past any prefix', NULL) AS t(i, j, s, d);
CREATE TEMP VIEW q AS VALUES (1, 2, 'b', double('NaN')), (1, 2, 'b', 1D), (3, 3, 'a long text, past any prefix', 0D), (4, NULL, NULL, NULL), (2, 1, 'c', 2D), (NULL, NULL, 'a', 1D) AS t(i, j, s, d);
CREATE TEMP VIEW none AS SELECT * FROM p WHERE i > 9;
CREATE TEMP VIEW big AS SELECT int(nullif(id % 701, 7)) AS i, int(id % 5) AS j, chr(97 + id % 9) AS s, double(id % 4) AS d FROM range(2100))";

namespace {

/// Every table and subquery has the columns i, j, s and d. Arguments are drawn one at a time, since C++ does not fix
/// the order in which it computes them.
class Generator {
 public:
  explicit Generator(const std::function<std::size_t(std::size_t)>& pick) : pick_(pick) {}

  std::string query() {
    const std::string rows = select(2);
    switch (pick_(8)) {
      case 0:
        return "SELECT s, j, count(*), sum(i), grouping_id() FROM (" + rows + ") GROUP BY " +
               one_of({"ROLLUP (s, j)", "CUBE (s, j)", "GROUPING SETS ((s, j), (j), ())"});
      case 1:
        return "WITH w AS (" + rows +
               ") SELECT x.i, y.s FROM w x JOIN (SELECT DISTINCT * FROM w) y ON x.i = y.j WHERE x.j > 1";
      case 2:
        return "SELECT i, s, rank() OVER (PARTITION BY s ORDER BY j), count(i) OVER (PARTITION BY j) FROM (" + rows +
               ")";
      default:
        return rows;
    }
  }

 private:
  using Names = std::vector<std::string>;

  std::string one_of(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[pick_(choices.size())]);
  }
  std::string column(const Names& tables, std::string_view name) {
    return tables[pick_(tables.size())] + "." + std::string(name);
  }
  std::string number(const Names& tables) { return column(tables, one_of({"i", "j"})); }
  std::string new_name() { return fmt::format("t{}", ++names_); }

  std::string table(int depth) {
    if (depth > 0 && pick_(5) == 0) return "(" + select(depth - 1) + ")";
    // Two large tables would give too many pairs.
    if (!has_big_ && pick_(4) == 0) {
      has_big_ = true;
      return "big";
    }
    return one_of({"p", "q", "p", "q", "p", "q", "none"});
  }

  std::string comparison(const Names& left, const Names& right) {
    const std::string name = one_of({"", "", "", "s", "d"});
    std::string text = name.empty() ? number(left) : column(left, name);
    text += one_of({" = ", " = ", " = ", " <=> ", " < ", " >= ", " <> "});
    return text + (name.empty() ? number(right) : column(right, name));
  }

  std::string test(const Names& tables) {
    const std::string value = number(tables);
    return value + one_of({" IS NULL", " IS NOT NULL", " > 1", " IN (1, 3)", " <= 2", " BETWEEN 2 AND 4"});
  }

  std::string link(const Names& left, const Names& right) {
    std::string text = comparison(left, right);
    switch (pick_(6)) {
      case 0:
        return text + " AND " + comparison(left, right);
      case 1:
        return text + " AND " + test(pick_(2) == 0 ? left : right);
      case 2: {
        const std::string first = test(left);
        return fmt::format("({0} AND {1} OR {0} AND {2})", text, first, test(right));
      }
      default:
        return text;
    }
  }

  std::string subquery(const Names& outer, int depth, bool is_scalar) {
    const Names own = {new_name()};
    std::string rest = " FROM " + table(0) + " " + own[0];
    if (pick_(4) > 0) rest += " WHERE " + link(own, outer);
    if (rest.contains("WHERE") && depth > 0 && pick_(4) == 0) rest += " AND " + condition(own, depth - 1);
    const std::string value = number(own);
    if (is_scalar || pick_(4) == 0)
      return "(SELECT " + one_of({"count", "max", "min"}) + "(" + value + ")" + rest + ")";
    return "(SELECT " + value + rest + one_of({"", "", " GROUP BY 1", " ORDER BY 1 LIMIT 2"}) + ")";
  }

  std::string condition(const Names& tables, int depth) {
    const std::string value = number(tables);
    switch (pick_(depth > 0 ? 6 : 2)) {
      case 0:
        return test(tables);
      case 1:
        return comparison(tables, tables);
      case 2: {
        const std::string word = one_of({"EXISTS ", "NOT EXISTS ", "IN ", "NOT IN "});
        return (word.ends_with("IN ") ? value + " " : "") + word + subquery(tables, depth, false);
      }
      case 3:
        return value + " <= " + subquery(tables, depth, true);
      default: {
        const std::string first = condition(tables, depth - 1) + (pick_(2) == 0 ? " OR " : " AND ");
        return "(" + first + condition(tables, depth) + ")";
      }
    }
  }

  std::string from(Names& tables, int depth) {
    tables = {new_name()};
    std::string text = table(depth) + " " + tables[0];
    for (std::size_t joins = pick_(3); joins > 0; --joins) {
      const Names own = {new_name()};
      const std::string type = one_of({"", "", "", "LEFT ", "RIGHT ", "FULL ", "SEMI ", "ANTI ", "LATERAL"});
      if (type == "LATERAL") {
        const Names inner = {new_name()};
        text += fmt::format(" LEFT JOIN LATERAL (SELECT * FROM q {} WHERE {}) {} ON true", inner[0],
                            link(inner, tables), own[0]);
      } else {
        text += " " + type + "JOIN " + table(0) + " " + own[0] + " ON ";
        text += link(tables, own);
      }
      if (type != "SEMI " && type != "ANTI ") tables.push_back(own[0]);
    }
    return text;
  }

  std::string select(int depth) {
    Names tables;
    std::string rest = " FROM " + from(tables, depth);
    if (pick_(3) > 0) rest += " WHERE " + condition(tables, depth);
    std::string text = "SELECT " + one_of({"", "", "", "DISTINCT "});
    text += (depth > 0 && pick_(5) == 0 ? "int(" + subquery(tables, 0, true) + ")" : number(tables)) + " AS i, ";
    text += number(tables) + " AS j, ";
    text += column(tables, "s") + ", ";
    // Which of the two zeros stands for a group is not fixed.
    text += column(tables, "d") + " + 0 AS d" + rest;
    if (depth == 0 || pick_(6) > 0) return text;
    text += one_of({" UNION ", " UNION ALL ", " EXCEPT ", " INTERSECT ALL "});
    return text + select(0);
  }

  const std::function<std::size_t(std::size_t)>& pick_;
  int names_ = 0;
  bool has_big_ = false;
};

}  // namespace

std::string random_query(const std::function<std::size_t(std::size_t)>& pick) { return Generator(pick).query(); }

}  // namespace iskra::testing
