#pragma once

#include <memory>

#include "exec/execution.h"
#include "plan/plan_context.h"

namespace iskra::inline exec {

/// An optimized query with all that it needs to run.
struct Executable {
  Query query;
  std::vector<Query> common_tables;
};

/// The query's rows under these names. Nothing runs until they are read. The context must outlive the stream.
std::unique_ptr<BatchStream> execute(Executable executable, Schema schema, QueryContext& context, const Tuning& tuning,
                                     Profile* profile = nullptr);

}  // namespace iskra::inline exec
