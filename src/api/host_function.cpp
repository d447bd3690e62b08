#include "api/host_function.h"

#include <algorithm>
#include <new>

#include "api/value_access.h"
#include "base/names.h"
#include "expr/call.h"
#include "vector/batch.h"
#include "vector/copy.h"

namespace iskra {
namespace {

struct Definition {
  HostFunction function;
  std::string name;
};

/// The arguments of a batch of calls. The function may keep them, so they are a copy.
struct Arguments {
  Batch batch;
  std::shared_ptr<const Definition> definition;
};

void call_once(Call& call, const Definition& definition, std::span<const Value> arguments, Builder& out,
               const TimeZone& zone) {
  const auto fail = [&](std::string_view reason) {
    call.fail_always("FAILED_EXECUTE_UDF", "`{}` failed: {}", definition.name, reason);
  };
  try {
    const Value result = definition.function.body(arguments);
    const Type& type = call.type();
    const Vector vector = ValueAccess::has_type(result, type)
                              ? ValueAccess::view(call.arena(), result, storage_of(type))
                              : to_vector(call.arena(), result, type, zone);
    out.append_copy({&vector, 0});
  } catch (const Error& error) {
    if (stops_the_query(error)) throw;
    fail(error.what());
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    fail(error.what());
  }
}

Vector call_rows(Call& call, const std::shared_ptr<const Definition>& definition, const TimeZone& zone) {
  const auto& parameters = definition->function.parameters;
  const auto kept = std::make_shared<Arguments>(
      Arguments{{{call.arguments().begin(), call.arguments().end()}, call.size()}, definition});
  const auto has_payload = [](const Vector& vector) {
    return vector.storage == Storage::text || !is_flat(vector.storage);
  };
  if (std::ranges::any_of(call.arguments(), has_payload)) {
    for (const Vector& argument : call.arguments()) {
      call.context().tracker().require(expanded_size(argument, call.context().tracker().limit()));
    }
    kept->batch = owned_copy(kept->batch);
  }

  Builder out(call.arena(), call.type(), call.size());
  std::vector<Value> values(parameters.size());
  const Mask live = call.live();
  for (call.row = 0; call.row < call.size(); ++call.row) {
    if (is_set(live, call.row)) {
      check_interrupt();
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = ValueAccess::shared({&kept->batch.columns[i], call.row}, parameters[i].type, kept);
      }
      call_once(call, *definition, values, out, zone);
    }
    if (out.size() == call.row) out.append_null();
  }
  return out.finish();
}

}  // namespace

std::shared_ptr<const Function> declare_host_function(std::string_view name, HostFunction function) {
  constexpr std::size_t most_parameters = 32;
  if (!function.body || function.parameters.size() > most_parameters) {
    throw Error("INVALID_PARAMETER_VALUE", "A function needs a body, and has at most 32 parameters.");
  }
  Function declaration{.name = ascii_lower(name)};
  declaration.volatility(function.purity == Purity::pure ? Volatility::pure : Volatility::per_call);
  for (std::size_t i = 0; i < function.parameters.size(); ++i) {
    if (function.parameters[i].accepts_null) declaration.traits.accepts_null |= 1U << i;
  }
  const auto definition = std::make_shared<const Definition>(Definition{std::move(function), std::string(name)});
  declaration.bind([definition](Binding& binding) {
    const auto& parameters = definition->function.parameters;
    binding.expect_count(parameters.size());
    for (std::size_t i = 0; i < parameters.size(); ++i) binding.expect(i, parameters[i].type);
    const auto kernel = [definition, zone = binding.settings().zone](Call& call) {
      return call_rows(call, definition, *zone);
    };
    Node node =
        binding.draft(FunctionCall{kernel, binding.traits, Meaning::host_function}, definition->function.result);
    // The name tells it from a built-in function that it hides.
    node.name.insert(0, "host.");
    return finish(std::move(node));
  });
  return std::make_shared<const Function>(std::move(declaration));
}

}  // namespace iskra
