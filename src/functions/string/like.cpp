// LIKE and its relatives.
#include "base/names.h"
#include "base/pattern_size.h"
#include "expr/scalar.h"
#include "functions/string/affix.h"
#include "functions/string/prepared.h"
#include "functions/string/text.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

class LikePattern {
 public:
  /// `key` is the escape character and then the pattern.
  explicit LikePattern(string_view key) {
    check_pattern_size(key.substr(1));
    const string_view escape = key.substr(0, character_size(key.front()));
    for (string_view rest = key.substr(escape.size()); !rest.empty() && is_valid_;) {
      const bool escaped = rest.starts_with(escape);
      if (escaped) rest.remove_prefix(escape.size());
      const string_view character = rest.substr(0, rest.empty() ? 0 : character_size(rest.front()));
      rest.remove_prefix(character.size());
      is_valid_ = !escaped || character == "_" || character == "%" || character == escape;
      if (!escaped && character == "%") {
        stretches_.emplace_back(1);
      } else if (!escaped && character == "_") {
        stretches_.back().emplace_back();
      } else {
        stretches_.back().back() += character;
      }
    }
  }

  std::optional<bool> matches(Call& call, string_view text) const {
    if (!is_valid_) {
      return call.fail("INVALID_FORMAT.ESC_IN_THE_MIDDLE",
                       "In a pattern, only _, % or itself may follow the escape character.");
    }
    if (!skip(text, stretches_.front())) return false;
    if (stretches_.size() == 1) return text.empty();
    for (std::size_t i = 1; i + 1 < stretches_.size(); ++i) {
      if (!skip_to_first(text, stretches_[i])) return false;
    }
    return ends_with(text, stretches_.back());
  }

  [[nodiscard]] bool is_valid() const { return is_valid_; }

  /// The quicker test for a pattern that is one text with `%` before it, after it or both.
  [[nodiscard]] std::optional<Overload> as_affix_test() const {
    const auto is_text = [](const Stretch& stretch) { return stretch.size() == 1; };
    if (!is_valid_ || !std::ranges::all_of(stretches_, is_text)) return std::nullopt;
    const std::string& first = stretches_.front().front();
    const std::string& last = stretches_.back().front();
    if (stretches_.size() == 2 && last.empty()) return affix_test(Affix::prefix, first);
    if (stretches_.size() == 2 && first.empty()) return affix_test(Affix::suffix, last);
    if (stretches_.size() == 3 && first.empty() && last.empty()) return affix_test(Affix::infix, stretches_[1].front());
    return std::nullopt;
  }

 private:
  /// What lies between two `%`: texts with a `_` between each two.
  using Stretch = std::vector<std::string>;

  static bool skip(string_view& text, const Stretch& stretch) {
    for (const std::string& piece : stretch) {
      if (&piece != stretch.data()) {
        if (text.empty()) return false;
        text.remove_prefix(std::min(text.size(), character_size(text.front())));
      }
      if (!text.starts_with(piece)) return false;
      text.remove_prefix(piece.size());
    }
    return true;
  }

  static bool skip_to_first(string_view& text, const Stretch& stretch) {
    for (std::size_t at = 0; (at = find_text(text, stretch.front(), at)) != string_view::npos;) {
      if (string_view rest = text.substr(at); skip(rest, stretch)) {
        text = rest;
        return true;
      }
      if (at == text.size()) break;
      at += character_size(text[at]);
      check_interrupt();
    }
    return false;
  }

  static bool ends_with(string_view text, const Stretch& stretch) {
    if (stretch.size() == 1) return text.ends_with(stretch.front());
    std::size_t wanted = stretch.size() - 1;
    for (const std::string& piece : stretch) wanted += character_count(piece);
    const std::size_t own = character_count(text);
    text.remove_prefix(prefix_size(text, own - std::min(own, wanted)));
    return skip(text, stretch) && text.empty();
  }

  std::vector<Stretch> stretches_ = {Stretch(1)};
  bool is_valid_ = true;
};

/// The pattern in an argument.
class PatternArgument {
 public:
  PatternArgument(Binding& binding, std::size_t argument, std::string escape) : escape_(std::move(escape)) {
    binding.expect_one_of(argument, {Kind::string});
    if (const auto text = binding.constant<string_view>(argument)) constant_.emplace(escape_ + std::string(*text));
  }

  std::optional<bool> matches(Call& call, string_view text, string_view pattern) const {
    return (constant_ ? *constant_ : *Prepared<LikePattern>::cached(escape_ + std::string(pattern)))
        .matches(call, text);
  }

  [[nodiscard]] bool is_valid_constant() const { return constant_ && constant_->is_valid(); }
  [[nodiscard]] std::optional<Overload> as_affix_test() const {
    return constant_ ? constant_->as_affix_test() : std::nullopt;
  }

 private:
  std::string escape_;
  std::optional<LikePattern> constant_;
};

std::string take_escape(Binding& binding) {
  if (binding.count() < 3) return "\\";
  const auto escape = binding.type(2).is(Kind::string) ? binding.constant<string_view>(2) : std::nullopt;
  if (!escape || !is_valid_utf8(*escape) || utf16_length(*escape) != 1) {
    binding.refuse("INVALID_ESC", "The escape is a constant text of one character.");
  }
  binding.consume(2);
  return std::string(*escape);
}

NodePtr apply_like(Binding& binding, std::string escape) {
  const PatternArgument argument(binding, 1, std::move(escape));
  if (auto test = argument.as_affix_test()) return apply(binding, *std::move(test));
  binding.traits.infallible = argument.is_valid_constant();
  return apply(binding, scalar([argument](Call& call, string_view text, string_view pattern) {
                 return argument.matches(call, text, pattern);
               }));
}

NodePtr bind_like(Binding& binding) {
  std::string escape = take_escape(binding);
  binding.display = fmt::format("{} LIKE {}{}", binding.arguments[0].display, binding.arguments[1].display,
                                escape == "\\" ? "" : " ESCAPE '" + escape + "'");
  return apply_like(binding, std::move(escape));
}

NodePtr bind_ilike(Binding& binding) {
  std::string escape = take_escape(binding);
  for (std::size_t i = 0; i < 2; ++i) binding.arguments[i].node = binding.call("lower", {binding[i]});
  return apply_like(binding, std::move(escape));
}

/// Unless all patterns are texts, Spark spells the test out.
void name_quantified(Binding& binding, bool any, bool negated) {
  std::string name;
  bool all_texts = true;
  for (std::size_t i = 1; i < binding.count(); ++i) {
    const std::string test = fmt::format("{} LIKE {}", binding.arguments[0].display, binding.arguments[i].display);
    if (i > 1) name += any ? " OR " : " AND ";
    name.append(negated ? "(NOT " + test + ")" : test).append(i > 1 ? ")" : "");
    all_texts = all_texts && binding[i]->is_constant() && binding.type(i).is(Kind::string);
  }
  if (!all_texts) binding.display = std::string(binding.count() - 2, '(') + name;
}

/// `deciding` is the answer for one pattern that settles the result, which is then `any`.
Function::Bind bind_quantified(bool any, bool deciding) {
  return [any, deciding](Binding& binding) {
    name_quantified(binding, any, any != deciding);
    std::vector<PatternArgument> patterns;
    for (std::size_t i = 1; i < binding.count(); ++i) patterns.emplace_back(binding, i, "\\");
    binding.traits.accepts_null = ~std::uint32_t{1};
    return apply(binding, scalar([=](Call& call, string_view text) -> std::optional<bool> {
                   bool saw_null = false;
                   for (std::size_t i = 0; i < patterns.size(); ++i) {
                     const Cell pattern = call.at(i + 1);
                     saw_null = saw_null || pattern.is_null();
                     if (!pattern.is_null() && patterns[i].matches(call, text, pattern.as<string_view>()) == deciding)
                       return any;
                   }
                   return saw_null ? std::nullopt : std::optional(!any);
                 }));
  };
}

}  // namespace

void define_like(FunctionRegistry& registry) {
  registry.define("like", "Whether a text fits a pattern in which _ is any character and % is any text.")
      .parameters("str, pattern, escape?")
      .example("'report.csv' LIKE '%.c_v'", "true")
      .example("'50%' LIKE '50!%' ESCAPE '!'", "true")
      .bind(bind_like);

  registry.define("ilike", "As `like`, but in any case.")
      .parameters("str, pattern, escape?")
      .display("ilike({0}, {1})")
      .example("'Report.CSV' ILIKE '%.csv'", "true")
      .bind(bind_ilike);

  registry.define("likeany", "LIKE ANY: whether a text fits one of the patterns.")
      .parameters("str, pattern, more...")
      .display("likeany({0})")
      .example("'a.csv' LIKE ANY ('%.csv', '%.tsv')", "true")
      .bind(bind_quantified(true, true));

  registry.define("likeall", "LIKE ALL: whether a text fits all of the patterns.")
      .parameters("str, pattern, more...")
      .display("likeall({0})")
      .example("'a.csv' LIKE ALL ('a%', '%.tsv')", "false")
      .bind(bind_quantified(false, false));

  registry.define("notlikeany", "NOT LIKE ANY: whether there is a pattern that a text does not fit.")
      .parameters("str, pattern, more...")
      .display("notlikeany({0})")
      .example("'a.csv' NOT LIKE ANY ('%.csv', '%.tsv')", "true")
      .bind(bind_quantified(true, false));

  registry.define("notlikeall", "NOT LIKE ALL: whether a text fits none of the patterns.")
      .parameters("str, pattern, more...")
      .display("notlikeall({0})")
      .example("'a.csv' NOT LIKE ALL ('%.csv', '%.tsv')", "false")
      .bind(bind_quantified(false, true));
}

}  // namespace iskra::inline functions
