#pragma once

#include <iskra/options.h>

#include <string_view>

namespace iskra::c {

/// Takes a text such as `mode=ansi`. Throws for an unknown key or a wrong value.
void set_option(Options& options, std::string_view assignment);

/// Throws unless the time is positive and below some years.
std::chrono::duration<double> seconds_of(double seconds);

}  // namespace iskra::c
