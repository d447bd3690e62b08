#pragma once

#include <openssl/err.h>

namespace iskra::inline functions {

/// Drops the errors that OpenSSL queues while it lives. The host shares the thread's queue, and its next TLS call would
/// take them for its own.
class OpenSslErrorScope {
 public:
  OpenSslErrorScope() { ERR_set_mark(); }
  OpenSslErrorScope(const OpenSslErrorScope&) = delete;
  OpenSslErrorScope& operator=(const OpenSslErrorScope&) = delete;
  ~OpenSslErrorScope() { ERR_pop_to_mark(); }
};

}  // namespace iskra::inline functions
