// Which words are keywords. Spark reserves none, and settles each by looking ahead without bound; here a word's
// neighbours settle it, so that the grammar stays unambiguous.
#include <algorithm>
#include <array>
#include <initializer_list>
#include <unordered_map>

#include "base/names.h"
#include "syntax/tokens.h"

namespace iskra::inline syntax {
namespace {

using Types = std::unordered_map<std::string, std::size_t>;

Types make_keyword_types() {
  Types types;
  const Tokenizer lexer;
  for (std::size_t type = 1; type < SqlLexer::INTERVAL_UNIT; ++type) {
    std::string name = ascii_lower(lexer.getVocabulary().getSymbolicName(type));
    if (name.ends_with('_')) name.pop_back();
    types.emplace(name, type);
  }
  for (const std::string unit :
       {"year", "month", "week", "day", "hour", "minute", "second", "millisecond", "microsecond", "nanosecond"}) {
    types.emplace(unit, SqlLexer::INTERVAL_UNIT);
    types.emplace(unit + 's', SqlLexer::INTERVAL_UNIT);
  }
  return types;
}

std::size_t keyword_type(std::string_view word) {
  static const Types types = make_keyword_types();
  const auto found = types.find(ascii_lower(word));
  return found == types.end() ? std::size_t{SqlLexer::WORD} : found->second;
}

/// The tokens around a word. Those before it are settled; those after it have the type of the keyword that they spell.
class Neighbours {
 public:
  Neighbours(std::string_view text, std::span<Token* const> tokens, std::size_t position)
      : text_(text), tokens_(tokens), position_(position) {}

  /// Whether the token at this distance has one of the types. Beyond either end lies EOF.
  [[nodiscard]] bool has(int distance, std::initializer_list<std::size_t> types) const {
    const std::size_t at = position_ + static_cast<std::size_t>(distance);
    const std::size_t type = at < tokens_.size() ? tokens_[at]->getType() : Token::EOF;
    return std::ranges::contains(types, type);
  }

  [[nodiscard]] bool before_end_of_operand() const { return ends_operand(1); }

  [[nodiscard]] bool ends_operand(int distance) const {
    return has(distance, {Token::EOF, SqlLexer::SEMICOLON, SqlLexer::COMMA, SqlLexer::CLOSE, SqlLexer::CLOSE_BRACKET,
                          SqlLexer::OPEN_BRACKET, SqlLexer::ARROW, SqlLexer::DOUBLE_COLON, SqlLexer::EQUAL,
                          SqlLexer::LESS, SqlLexer::GREATER, SqlLexer::DIAMOND, SqlLexer::COMPARISON, SqlLexer::SLASH,
                          SqlLexer::DOUBLE_BAR, SqlLexer::FROM, SqlLexer::AS, SqlLexer::IS, SqlLexer::PIPE});
  }

  /// After an operator that binds more tightly than NOT.
  [[nodiscard]] bool after_operator() const {
    return has(-1, {SqlLexer::EQUAL, SqlLexer::LESS, SqlLexer::GREATER, SqlLexer::DIAMOND, SqlLexer::COMPARISON,
                    SqlLexer::DOUBLE_BAR});
  }

  [[nodiscard]] bool in_interval() const {
    if (has(-1, {SqlLexer::INTERVAL}) || (has(-1, {SqlLexer::TO}) && has(-2, {SqlLexer::INTERVAL_UNIT}))) return true;
    const int before_amount = has(-2, {SqlLexer::PLUS, SqlLexer::DASH}) ? -3 : -2;
    return has(-1, {SqlLexer::NUMBER, SqlLexer::STRING}) &&
           has(before_amount, {SqlLexer::INTERVAL, SqlLexer::INTERVAL_UNIT});
  }

  [[nodiscard]] bool in_merge_action() const {
    return has(-1, {SqlLexer::THEN}) && has(1, {SqlLexer::STAR, SqlLexer::OPEN});
  }

  [[nodiscard]] bool opens_trim() const {
    return has(-1, {SqlLexer::OPEN}) && position_ >= 2 && same_name(spelling(text_, tokens_[position_ - 2]), "trim");
  }

 private:
  std::string_view text_;
  std::span<Token* const> tokens_;
  std::size_t position_;
};

bool acts_as_keyword(std::size_t type, const Neighbours& around) {
  if (around.has(-1, {SqlLexer::DOT})) return false;
  if (around.has(1, {SqlLexer::DOT})) return type == SqlLexer::END || type == SqlLexer::SELECT;
  switch (type) {
    case SqlLexer::INTERVAL_UNIT:
      return around.in_interval();
    case SqlLexer::CAST:
    case SqlLexer::TRY_CAST:
      return around.has(1, {SqlLexer::OPEN});
    case SqlLexer::COLLATE:
      return !around.before_end_of_operand() && !around.has(1, {SqlLexer::OPEN});
    case SqlLexer::ARRAY:
    case SqlLexer::MAP:
    case SqlLexer::STRUCT:
      return around.has(1, {SqlLexer::LESS, SqlLexer::DIAMOND});
    case SqlLexer::ANY:
    case SqlLexer::SOME:
      return around.has(-1, {SqlLexer::LIKE, SqlLexer::ILIKE}) && around.has(1, {SqlLexer::OPEN});
    case SqlLexer::ALL:
      return !around.before_end_of_operand() &&
             around.has(-1, {SqlLexer::SELECT, SqlLexer::OPEN, SqlLexer::LIKE, SqlLexer::ILIKE, SqlLexer::UNION,
                             SqlLexer::EXCEPT, SqlLexer::INTERSECT, SqlLexer::MINUS});
    case SqlLexer::BOTH:
    case SqlLexer::LEADING:
    case SqlLexer::TRAILING:
      return around.opens_trim() && !around.has(1, {SqlLexer::COMMA, SqlLexer::CLOSE});
    case SqlLexer::DISTINCT:
      return around.has(-1, {SqlLexer::IS, SqlLexer::NOT, SqlLexer::SELECT}) || !around.before_end_of_operand();
    case SqlLexer::BETWEEN:
      return !around.before_end_of_operand() && !around.has(-1, {Token::EOF, SqlLexer::SELECT, SqlLexer::COMMA,
                                                                 SqlLexer::OPEN, SqlLexer::WHERE, SqlLexer::WHEN});
    case SqlLexer::NOT:
      return !around.before_end_of_operand() && !(around.after_operator() && around.has(1, {SqlLexer::OPEN}));
    case SqlLexer::SELECT:
      return around.has(1, {SqlLexer::FROM}) || !around.before_end_of_operand();
    case SqlLexer::FROM:
    case SqlLexer::CASE:
    case SqlLexer::WHEN:
    case SqlLexer::LATERAL:
      return !around.before_end_of_operand();
    case SqlLexer::JOIN:
    case SqlLexer::QUALIFY:
    case SqlLexer::ON:
      return !around.before_end_of_operand();
    case SqlLexer::LEFT:
    case SqlLexer::RIGHT:
    case SqlLexer::FULL:
      return around.has(1, {SqlLexer::JOIN, SqlLexer::OUTER, SqlLexer::SEMI, SqlLexer::ANTI});
    case SqlLexer::INNER:
    case SqlLexer::CROSS:
    case SqlLexer::SEMI:
    case SqlLexer::ANTI:
      return around.has(1, {SqlLexer::JOIN});
    case SqlLexer::NATURAL:
      return around.has(1, {SqlLexer::JOIN, SqlLexer::INNER, SqlLexer::CROSS, SqlLexer::LEFT, SqlLexer::RIGHT,
                            SqlLexer::FULL, SqlLexer::SEMI, SqlLexer::ANTI});
    case SqlLexer::PIVOT:
    case SqlLexer::UNPIVOT:
    case SqlLexer::TABLESAMPLE:
      return around.has(1, {SqlLexer::OPEN, SqlLexer::INCLUDE, SqlLexer::EXCLUDE});
    case SqlLexer::INCLUDE:
    case SqlLexer::EXCLUDE:
      return around.has(-1, {SqlLexer::UNPIVOT});
    case SqlLexer::REPEATABLE:
      return around.has(-1, {SqlLexer::CLOSE}) && around.has(1, {SqlLexer::OPEN});
    case SqlLexer::SORT:
    case SqlLexer::CLUSTER:
    case SqlLexer::DISTRIBUTE:
      return around.has(1, {SqlLexer::BY});
    case SqlLexer::GROUPING:
      return around.has(1, {SqlLexer::SETS}) && around.has(2, {SqlLexer::OPEN});
    case SqlLexer::SETS:
      return around.has(-1, {SqlLexer::GROUPING});
    case SqlLexer::ROLLUP:
    case SqlLexer::CUBE:
    case SqlLexer::RECURSIVE:
      return around.has(-1, {SqlLexer::WITH}) && !around.has(1, {SqlLexer::AS, SqlLexer::OPEN});
    case SqlLexer::EXTEND:
    case SqlLexer::AGGREGATE:
      return around.has(-1, {SqlLexer::PIPE});
    case SqlLexer::ANALYZE:
      return around.has(-1, {SqlLexer::EXPLAIN}) || (around.has(-1, {Token::EOF}) && around.has(1, {SqlLexer::TABLE}));
    case SqlLexer::INSERT:
      return around.has(1, {SqlLexer::INTO, SqlLexer::OVERWRITE}) || around.in_merge_action();
    case SqlLexer::CATALOG:  // SET catalog = x is a setting
      return !around.has(1, {SqlLexer::EQUAL});
    // These can be an alias without AS only at the end of a select item.
    case SqlLexer::DEFAULT:
      if (around.has(-1, {SqlLexer::DROP})) return true;
      [[fallthrough]];
    case SqlLexer::FILTER:
    case SqlLexer::GROUP:
    case SqlLexer::LIMIT:
    case SqlLexer::OFFSET:
    case SqlLexer::ORDER:
    case SqlLexer::VALUES:
    case SqlLexer::WINDOW:
      return !around.has(
          1, {Token::EOF, SqlLexer::SEMICOLON, SqlLexer::COMMA, SqlLexer::CLOSE, SqlLexer::FROM, SqlLexer::PIPE});
    default:
      return true;
  }
}

void set_type(Token* token, std::size_t type) { static_cast<antlr4::CommonToken*>(token)->setType(type); }

/// Whether the words after a parenthesis start a query.
bool opens_query(const Neighbours& parenthesis) {
  if (parenthesis.has(1, {SqlLexer::SELECT})) return true;
  // A function's argument may be a column named `values` or `table`, and `trim` takes a FROM.
  if (parenthesis.has(-1, {SqlLexer::WORD, SqlLexer::QUOTED_WORD})) return false;
  if (parenthesis.has(1, {SqlLexer::VALUES})) {
    return parenthesis.has(2, {SqlLexer::OPEN, SqlLexer::NUMBER, SqlLexer::STRING, SqlLexer::NULL_, SqlLexer::TRUE_,
                               SqlLexer::FALSE_, SqlLexer::WORD, SqlLexer::CAST, SqlLexer::INTERVAL, SqlLexer::CASE,
                               SqlLexer::COLON}) ||
           (parenthesis.has(2, {SqlLexer::DASH}) &&
            parenthesis.has(-1, {SqlLexer::FROM, SqlLexer::JOIN, SqlLexer::IN}));
  }
  return parenthesis.has(1, {SqlLexer::FROM}) ||
         (parenthesis.has(1, {SqlLexer::WITH, SqlLexer::TABLE}) && !parenthesis.ends_operand(2));
}

/// Tells `((SELECT 1) UNION SELECT 2)` from `((SELECT 1) + 2)` in one pass, which spares the parser from looking ahead.
void mark_query_parentheses(std::string_view text, std::span<Token* const> tokens) {
  struct Open {
    std::size_t position;
    bool holds_query;
  };
  std::vector<Open> open;
  for (std::size_t position = 0; position < tokens.size(); ++position) {
    const Neighbours around(text, tokens, position);
    if (tokens[position]->getType() == SqlLexer::OPEN) {
      open.push_back({position, opens_query(around)});
      if (open.back().holds_query) set_type(tokens[position], SqlLexer::QUERY_OPEN);
    }
    if (tokens[position]->getType() != SqlLexer::CLOSE || open.empty()) continue;
    const Open closed = open.back();
    open.pop_back();
    if (!closed.holds_query || open.empty() || open.back().position + 1 != closed.position) continue;
    const bool goes_on = around.has(
        1, {SqlLexer::UNION, SqlLexer::INTERSECT, SqlLexer::EXCEPT, SqlLexer::MINUS, SqlLexer::ORDER, SqlLexer::SORT,
            SqlLexer::CLUSTER, SqlLexer::DISTRIBUTE, SqlLexer::LIMIT, SqlLexer::OFFSET, SqlLexer::PIPE});
    open.back().holds_query = goes_on || around.has(1, {SqlLexer::CLOSE});
    // Elsewhere, a second pair of parentheses may be those of a call, and otherwise changes nothing.
    const bool takes_query = Neighbours(text, tokens, open.back().position)
                                 .has(-1, {SqlLexer::IN, SqlLexer::EXISTS, SqlLexer::LATERAL, SqlLexer::QUERY_OPEN});
    if (goes_on || (open.back().holds_query && takes_query))
      set_type(tokens[open.back().position], SqlLexer::QUERY_OPEN);
  }
}

}  // namespace

bool starts_statement(std::string_view word) {
  constexpr auto starters = std::to_array<std::size_t>(
      {SqlLexer::SELECT,  SqlLexer::FROM,    SqlLexer::WITH,     SqlLexer::VALUES,   SqlLexer::TABLE,
       SqlLexer::CREATE,  SqlLexer::INSERT,  SqlLexer::DROP,     SqlLexer::DECLARE,  SqlLexer::SET,
       SqlLexer::RESET,   SqlLexer::DESC,    SqlLexer::DESCRIBE, SqlLexer::SHOW,     SqlLexer::EXPLAIN,
       SqlLexer::ALTER,   SqlLexer::ANALYZE, SqlLexer::CACHE,    SqlLexer::CLEAR,    SqlLexer::COMMENT,
       SqlLexer::DELETE,  SqlLexer::EXECUTE, SqlLexer::MERGE,    SqlLexer::MSCK,     SqlLexer::OPTIMIZE,
       SqlLexer::REFRESH, SqlLexer::REPAIR,  SqlLexer::REPLACE,  SqlLexer::TRUNCATE, SqlLexer::UNCACHE,
       SqlLexer::UPDATE,  SqlLexer::USE,     SqlLexer::VACUUM});
  return std::ranges::contains(starters, keyword_type(word));
}

void mark_keywords(std::string_view text, std::span<Token* const> tokens) {
  for (Token* token : tokens) {
    if (token->getType() == SqlLexer::WORD) set_type(token, keyword_type(spelling(text, token)));
  }
  for (std::size_t position = 0; position < tokens.size(); ++position) {
    const std::size_t type = tokens[position]->getType();
    if (type > SqlLexer::INTERVAL_UNIT) continue;
    const Neighbours around(text, tokens, position);
    if (!acts_as_keyword(type, around)) {
      set_type(tokens[position], SqlLexer::WORD);
    } else if (type == SqlLexer::IN && !around.has(1, {SqlLexer::OPEN})) {
      set_type(tokens[position], SqlLexer::BARE_IN);
    } else if (type == SqlLexer::USING && around.has(1, {SqlLexer::OPEN})) {
      set_type(tokens[position], SqlLexer::JOIN_USING);
    }
  }
  mark_query_parentheses(text, tokens);
}

}  // namespace iskra::inline syntax
