// Checksums and cryptographic digests.
#include <openssl/evp.h>
#include <zlib.h>

#include <array>
#include <memory>
#include <optional>

#include "base/error.h"
#include "base/hex.h"
#include "expr/scalar.h"
#include "functions/hash/openssl_errors.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

enum class Algorithm : std::uint8_t { md5, sha1, sha224, sha256, sha384, sha512 };

/// Looking an algorithm up costs more than a short digest, so each thread keeps a context for each.
EVP_MD_CTX* started_context(Algorithm algorithm) {
  constexpr std::array<const char*, 6> names = {"MD5", "SHA1", "SHA224", "SHA256", "SHA384", "SHA512"};
  using Context = std::unique_ptr<EVP_MD_CTX, decltype([](EVP_MD_CTX* context) { EVP_MD_CTX_free(context); })>;
  thread_local std::array<Context, names.size()> contexts;
  const auto position = static_cast<std::size_t>(algorithm);
  Context context = std::move(contexts[position]);
  std::optional<OpenSslErrorScope> errors;
  if (!context) errors.emplace();  // only looking the algorithm up can fail
  const EVP_MD* first_use = context ? nullptr : EVP_get_digestbyname(names[position]);
  if (!context) context.reset(EVP_MD_CTX_new());
  if (!context || EVP_DigestInit_ex2(context.get(), first_use, nullptr) != 1) {
    throw not_implemented(fmt::format("{} with this OpenSSL, which does not offer it", names[position]));
  }
  return (contexts[position] = std::move(context)).get();
}

string_view digest(Arena& arena, Algorithm algorithm, Bytes input) {
  EVP_MD_CTX* context = started_context(algorithm);
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  const auto expect = [](int status) {
    if (status != 1) throw std::bad_alloc();
  };
  in_pieces(input.bytes, [&](string_view piece) { expect(EVP_DigestUpdate(context, piece.data(), piece.size())); });
  expect(EVP_DigestFinal_ex(context, bytes.data(), &size));
  char* digits = arena.allocate_text(std::size_t{2} * size);
  return {digits, write_hex(digits, {reinterpret_cast<const char*>(bytes.data()), size}, false)};
}

Overload digest_by(Algorithm algorithm) {
  return scalar([algorithm](Call& call, Bytes input) { return digest(call.arena(), algorithm, input); });
}

}  // namespace

void define_digest(FunctionRegistry& registry) {
  registry.define("crc32", "The CRC-32 checksum of a binary.")
      .parameters("expr")
      .example("crc32('123456789')", "3421780262")
      .overload(scalar([](Bytes input) {
        return static_cast<std::int64_t>(
            crc32_z(0, reinterpret_cast<const Bytef*>(input.bytes.data()), input.bytes.size()));
      }));

  registry.define("md5", "The MD5 digest of a binary, in hexadecimal.")
      .parameters("expr")
      .example("md5('abc')", "900150983cd24fb0d6963f7d28e17f72")
      .overload(digest_by(Algorithm::md5));

  registry.define("sha1", "The SHA-1 digest of a binary, in hexadecimal.")
      .alias("sha")
      .parameters("expr")
      .example("sha1('abc')", "a9993e364706816aba3e25717850c26c9cd0d89d")
      .overload(digest_by(Algorithm::sha1));

  registry
      .define("sha2", "The SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hexadecimal; NULL for other lengths.")
      .parameters("expr, bitLength")
      .example("sha2('abc', 224)", "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7")
      .overload(scalar([](Call& call, Bytes input, std::int32_t bits) -> std::optional<string_view> {
        if (bits == 224) return digest(call.arena(), Algorithm::sha224, input);
        if (bits == 256 || bits == 0) return digest(call.arena(), Algorithm::sha256, input);
        if (bits == 384) return digest(call.arena(), Algorithm::sha384, input);
        return bits == 512 ? std::optional(digest(call.arena(), Algorithm::sha512, input)) : std::nullopt;
      }));
}

}  // namespace iskra::inline functions
