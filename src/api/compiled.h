// What an Expression and an ExpressionSet hold.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "api/inputs.h"
#include "api/pack.h"
#include "bind/bind_set.h"
#include "expr/program.h"

namespace iskra {

struct CompiledExpression {
  CompiledExpression(const NodePtr& root, Environment environment)
      : program(root), inputs({&root, 1}, std::move(environment)), result(root->type) {}

  Program program;
  InputColumns inputs;
  ResultType result;
};

/// Arenas that results have given back, from any thread.
class ArenaPool {
 public:
  std::unique_ptr<Arena> take() {
    const std::lock_guard lock(mutex_);
    return count_ == 0 ? std::make_unique<Arena>() : std::move(arenas_[--count_]);
  }

  void give(std::unique_ptr<Arena> arena) noexcept {
    arena->reset(nullptr);
    const std::lock_guard lock(mutex_);
    if (count_ < arenas_.size()) arenas_[count_++] = std::move(arena);
  }

 private:
  std::mutex mutex_;
  std::array<std::unique_ptr<Arena>, 64> arenas_;
  std::size_t count_ = 0;
};

struct CompiledSet {
  CompiledSet(std::shared_ptr<const std::vector<SetMember>> all, std::vector<Index> wanted, Environment environment);

  std::shared_ptr<const std::vector<SetMember>> members;
  /// The positions of the members that the result has, and of those that the program computes.
  std::vector<Index> outputs;
  std::vector<Index> steps;
  Program program;
  InputColumns inputs;
  ResultType result;
  mutable ArenaPool arenas;
};

}  // namespace iskra
