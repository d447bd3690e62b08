// The whole C++ API. docs/cpp-api.md is its guide.
#pragma once

#include <iskra/context.h>
#include <iskra/convert.h>
#include <iskra/error.h>
#include <iskra/expression.h>
#include <iskra/expression_set.h>
#include <iskra/options.h>
#include <iskra/table.h>
#include <iskra/type.h>
#include <iskra/value.h>
