#pragma once

/// Marks the names that the shared library exports.
#define ISKRA_API __attribute__((visibility("default")))
