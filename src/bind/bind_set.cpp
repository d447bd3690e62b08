#include "bind/bind_set.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "syntax/parse.h"

namespace iskra::inline bind {
namespace {

/// Collects the first parts of the names that no lambda defines.
class FreeNames {
 public:
  explicit FreeNames(const Settings& settings) : settings_(settings) {}

  void add(const ast::ExpressionPtr& expression) {
    if (expression) std::visit([this](const auto& form) { add_form(form); }, expression->form);
  }

  std::set<std::string> keys;

 private:
  void add_name(std::span<const std::string> parts) {
    if (parts.empty()) return;
    const auto is_it = [&](const std::string& variable) { return settings_.names_match(variable, parts.front()); };
    if (std::ranges::none_of(variables_, is_it)) keys.insert(settings_.name_key(parts.front()));
  }

  void add_form(const ast::Name& name) { add_name(name.parts); }
  void add_form(const ast::Star& star) { add_name(star.qualifier); }
  void add_form(const ast::Member& member) { add(member.base); }
  void add_form(const ast::Alias& alias) { add(alias.value); }
  void add_form(const ast::Cast& cast) { add(cast.value); }
  void add_form(const ast::Subscript& subscript) {
    add(subscript.base);
    add(subscript.index);
  }
  void add_form(const ast::Chain& chain) {
    add(chain.first);
    for (const ast::Chain::Link& link : chain.links) add(link.operand);
  }
  void add_form(const ast::Call& call) {
    for (const ast::ExpressionPtr& argument : call.arguments) add(argument);
    for (const ast::NamedArgument& argument : call.named_arguments) add(argument.value);
  }
  void add_form(const ast::Lambda& lambda) {
    variables_.append_range(lambda.parameters);
    add(lambda.body);
    variables_.resize(variables_.size() - lambda.parameters.size());
  }
  /// Literals and parameters name nothing, and a subquery is refused.
  static void add_form(const auto& /*other*/) {}

  const Settings& settings_;
  std::vector<std::string> variables_;
};

/// Walks in depth with a stack of its own, since members may form a long chain. `on_cycle` gets each cycle's members.
std::vector<Index> in_dependency_order(std::span<const SetMember> members, std::span<const Index> wanted,
                                       const std::function<void(std::span<const Index>)>& on_cycle) {
  enum class State : std::uint8_t { unseen, open, done };
  std::vector<State> states(members.size());
  std::vector<std::size_t> next_read(members.size());
  std::vector<Index> order;
  std::vector<Index> path;
  const auto enter = [&](Index member) {
    if (states[member] == State::open) on_cycle({std::ranges::find(path, member), path.end()});
    if (states[member] != State::unseen) return;
    states[member] = State::open;
    path.push_back(member);
  };
  for (const Index root : wanted) {
    for (enter(root); !path.empty();) {
      const Index member = path.back();
      if (next_read[member] < members[member].reads.size()) {
        enter(members[member].reads[next_read[member]++]);
      } else {
        states[member] = State::done;
        order.push_back(member);
        path.pop_back();
      }
    }
  }
  return order;
}

class SetBinder {
 public:
  SetBinder(Binder& binder, const Schema& columns) : binder_(binder), scope_(scope_of(columns)) {
    for (const Field& column : columns) column_keys_.insert(binder.settings.name_key(column.name));
    scope_.is_case_sensitive = binder.settings.is_case_sensitive;
    scope_.tiers.emplace_back();
  }

  std::vector<SetMember> bind(std::span<const std::pair<std::string_view, std::string_view>> texts) {
    for (const auto& [name, text] : texts) declare(name, text);
    for (Index member = 0; member < std::ssize(members_); ++member) find_reads(member);
    std::vector<Index> all(members_.size());
    std::ranges::iota(all, 0);
    for (const Index member : in_dependency_order(members_, all, [this](auto cycle) { refuse_cycle(cycle); }))
      attempt(member, [&] { bind_member(members_[member], syntax_[member]); });
    report_faults();
    return std::move(members_);
  }

 private:
  void attempt(Index member, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      if (stops_the_query(error)) throw;
      faults_.emplace(member, Error(error.condition(),
                                    fmt::format("In `{}`: {}", members_[member].name, error.message()), error.span()));
    }
  }

  void declare(std::string_view name, std::string_view text) {
    const auto member = static_cast<Index>(members_.size());
    members_.push_back({std::string(name)});
    syntax_.emplace_back();
    attempt(member, [&] {
      if (!positions_.emplace(binder_.settings.name_key(name), member).second)
        throw Error("COLUMN_ALREADY_EXISTS", "An earlier member has this name.");
      syntax_.back() = parse_expression(text, binder_.context().options().limits);
    });
  }

  void find_reads(Index member) {
    FreeNames names(binder_.settings);
    names.add(syntax_[member]);
    for (const std::string& key : names.keys) {
      if (positions_.contains(key) && !column_keys_.contains(key)) members_[member].reads.push_back(positions_.at(key));
    }
  }

  void refuse_cycle(std::span<const Index> cycle) {
    if (faults_.contains(cycle.front())) return;
    std::string names;
    for (const Index member : cycle) names += fmt::format("`{}` reads ", members_[member].name);
    attempt(cycle.front(), [&] {
      throw Error("CYCLIC_MEMBER_REFERENCE", fmt::format("{}`{}`.", names, members_[cycle.front()].name));
    });
  }

  /// One that reads a faulty member stays unbound, and adds no error of its own.
  void bind_member(SetMember& member, const ast::ExpressionPtr& syntax) {
    ColumnBindings& in_reach = scope_.tiers.back() = {};
    scope_.indexes.erase(1);
    for (const Index position : member.reads) {
      const auto& [name, value, reads] = members_[position];
      if (!value) return;
      in_reach.push_back({{}, name, value->is_constant() ? value : make_member(position, *value, name)});
    }
    if (syntax) member.value = bind_standalone(binder_, *syntax, scope_);
  }

  void report_faults() const {
    if (faults_.empty()) return;
    const Error& first = faults_.begin()->second;
    if (faults_.size() == 1) throw Error(first);
    std::string message = fmt::format("{} members do not compile.", faults_.size());
    for (const auto& [member, fault] : faults_) message.append("\n").append(fault.what());
    throw Error(first.condition(), message);
  }

  Binder& binder_;
  Scope scope_;
  std::set<std::string> column_keys_;
  std::map<std::string, Index> positions_;
  std::vector<SetMember> members_;
  std::vector<ast::ExpressionPtr> syntax_;
  std::map<Index, Error> faults_;
};

}  // namespace

NodePtr bind_standalone(Binder& binder, const ast::Expression& expression, const Scope& scope) {
  const auto* alias = expression.as<ast::Alias>();
  const ast::Expression& value = alias != nullptr ? *alias->value : expression;
  NodePtr root = binder.bind(value, scope);
  if (!root->relational) return root;
  throw Error("UNSUPPORTED_GENERATOR", "A generator gives rows, so it needs a query.", value.span);
}

std::vector<SetMember> bind_set(Binder& binder, std::span<const std::pair<std::string_view, std::string_view>> texts,
                                const Schema& columns) {
  return SetBinder(binder, columns).bind(texts);
}

std::vector<Index> evaluation_order(std::span<const SetMember> members, std::span<const Index> wanted) {
  return in_dependency_order(members, wanted, {});
}

}  // namespace iskra::inline bind
