#pragma once

#include <iskra/expression.h>
#include <iskra/options.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "expr/program.h"
#include "types/time_zone.h"

namespace iskra {

struct CompiledExpression {
  struct Input {
    std::size_t position;
    /// One row of its storage, without data.
    Vector blank;
  };

  CompiledExpression(const NodePtr& root, Schema columns, Options run_options, std::shared_ptr<const TimeZone> zone);

  Program program;
  Schema schema;
  /// The columns that it reads, in order.
  std::vector<Input> inputs;
  Options options;
  std::shared_ptr<const TimeZone> zone;
  /// Unlike its address, this is never another expression's.
  std::uint64_t serial;
};

}  // namespace iskra
