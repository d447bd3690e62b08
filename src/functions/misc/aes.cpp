// AES in Spark's layout: the initialisation vector, the ciphertext, and in GCM the tag.
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <memory>

#include "base/names.h"
#include "expr/scalar.h"
#include "functions/attempt.h"
#include "functions/hash/openssl_errors.h"

namespace iskra::inline functions {
namespace {

using std::string_view;

struct CipherMode {
  string_view name;
  string_view padding;
  std::size_t vector_size;
  std::size_t tag_size;
  /// For keys of 16, 24 and 32 bytes.
  std::array<const EVP_CIPHER* (*)(), 3> ciphers;
};

constexpr std::size_t block_size = 16;

constexpr auto modes = std::to_array<CipherMode>({
    {"ECB", "PKCS", 0, 0, {EVP_aes_128_ecb, EVP_aes_192_ecb, EVP_aes_256_ecb}},
    {"CBC", "PKCS", 16, 0, {EVP_aes_128_cbc, EVP_aes_192_cbc, EVP_aes_256_cbc}},
    {"GCM", "NONE", 12, 16, {EVP_aes_128_gcm, EVP_aes_192_gcm, EVP_aes_256_gcm}},
});

const unsigned char* bytes_of(string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* bytes_of(char* text) { return reinterpret_cast<unsigned char*>(text); }

struct Cipher {
  const CipherMode* mode;
  string_view key;
  string_view associated_data;

  /// Writes at `out`, and gives the end or null. In GCM, `tag` is written when encrypting and checked otherwise.
  char* run(bool encrypts, string_view vector, string_view input, char* out, char* tag) const {
    const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> owner(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* context = owner.get();
    const auto tag_size = static_cast<int>(mode->tag_size);
    int size = 0;
    int last_size = 0;
    const auto update = [&](unsigned char* to, string_view from) {
      size = 0;
      return from.empty() || EVP_CipherUpdate(context, to, &size, bytes_of(from), checked_count(std::ssize(from))) == 1;
    };
    const bool done =
        context != nullptr &&
        EVP_CipherInit_ex(context, mode->ciphers[key.size() / 8 - 2](), nullptr, bytes_of(key), bytes_of(vector),
                          encrypts ? 1 : 0) == 1 &&
        update(nullptr, associated_data) && update(bytes_of(out), input) &&
        (tag_size == 0 || encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_TAG, tag_size, tag) == 1) &&
        EVP_CipherFinal_ex(context, bytes_of(out + size), &last_size) == 1 &&
        (tag_size == 0 || !encrypts || EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_GET_TAG, tag_size, tag) == 1);
    return done ? out + size + last_size : nullptr;
  }
};

std::optional<Cipher> choose_cipher(Call& call, Bytes key, string_view name, string_view padding, Bytes associated) {
  const std::size_t key_size = key.bytes.size();
  if (key_size != 16 && key_size != 24 && key_size != 32) {
    return call.fail("INVALID_PARAMETER_VALUE.AES_KEY_LENGTH", "A key has 16, 24 or 32 bytes, not {}.", key_size);
  }
  const auto* mode = std::ranges::find_if(modes, [&](const CipherMode& known) {
    return same_name(known.name, name) && (same_name(known.padding, padding) || same_name("DEFAULT", padding));
  });
  if (mode == modes.end()) {
    return call.fail("UNSUPPORTED_FEATURE.AES_MODE", "AES runs as ECB or CBC with PKCS padding, or as GCM with NONE.");
  }
  if (!associated.bytes.empty() && mode->tag_size == 0) {
    return call.fail("UNSUPPORTED_FEATURE.AES_MODE_AAD", "Only GCM takes associated data.");
  }
  return Cipher{mode, key.bytes, associated.bytes};
}

std::optional<Bytes> encrypt(Call& call, const Cipher& cipher, string_view plain, string_view vector) {
  const std::size_t vector_size = cipher.mode->vector_size;
  if (!vector.empty() && vector.size() != vector_size) {
    return call.fail(vector_size == 0 ? "UNSUPPORTED_FEATURE.AES_MODE_IV" : "INVALID_PARAMETER_VALUE.AES_IV_LENGTH",
                     "{} takes an initialisation vector of {} bytes.", cipher.mode->name, vector_size);
  }
  const OpenSslErrorScope errors;
  char* start = call.arena().allocate_text(vector_size + plain.size() + block_size);
  const bool has_vector =
      vector.copy(start, vector_size) == vector_size || RAND_bytes(bytes_of(start), static_cast<int>(vector_size)) == 1;
  char* body = start + vector_size;
  const char* end = has_vector ? cipher.run(true, {start, vector_size}, plain, body, body + plain.size()) : nullptr;
  if (end == nullptr) return call.fail("INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR", "OpenSSL could not encrypt.");
  return Bytes{{start, end + cipher.mode->tag_size}};
}

std::optional<Bytes> decrypt(Call& call, const Cipher& cipher, string_view input) {
  const OpenSslErrorScope errors;
  const CipherMode& mode = *cipher.mode;
  if (input.size() >= mode.vector_size + mode.tag_size) {
    const string_view body = input.substr(mode.vector_size, input.size() - mode.vector_size - mode.tag_size);
    if (body.empty() && mode.tag_size == 0) return Bytes{};  // Java asks for no padding here
    std::array<char, block_size> tag{};
    input.copy(tag.data(), mode.tag_size, input.size() - mode.tag_size);
    char* start = call.arena().allocate_text(body.size() + block_size);
    if (const char* end = cipher.run(false, input.substr(0, mode.vector_size), body, start, tag.data())) {
      return Bytes{{start, end}};
    }
  }
  return call.fail("INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR", "The input was not encrypted with this key and mode.");
}

Overload decryption() {
  return scalar([](Call& call, Bytes input, Bytes key, string_view mode, string_view padding, Bytes associated) {
    const std::optional<Cipher> cipher = choose_cipher(call, key, mode, padding, associated);
    return cipher ? decrypt(call, *cipher, input.bytes) : std::nullopt;
  });
}

NodePtr bind_encrypt(Binding& binding) {
  // A random vector must be drawn anew for each row. Spark counts the call as deterministic all the same, so
  // VALUES and aggregates take it.
  binding.expect_one_of(2, {Kind::string});
  binding.expect_one_of(4, {Kind::binary});
  const bool is_fixed = same_name(binding.constant<string_view>(2).value_or(""), "ECB") ||
                        !binding.constant<string_view>(4).value_or("").empty();
  if (!is_fixed) binding.traits.volatility = Volatility::per_run;
  return apply(binding, scalar([](Call& call, Bytes input, Bytes key, string_view mode, string_view padding,
                                  Bytes vector, Bytes associated) {
                 const std::optional<Cipher> cipher = choose_cipher(call, key, mode, padding, associated);
                 return cipher ? encrypt(call, *cipher, input.bytes, vector.bytes) : std::nullopt;
               }));
}

}  // namespace

void define_aes(FunctionRegistry& registry) {
  constexpr string_view decrypt_parameters = "expr, key, mode = 'GCM', padding = 'DEFAULT', aad = ''";

  registry
      .define("aes_encrypt", "A binary encrypted by AES in the mode GCM, CBC or ECB. An empty `iv` is a random one.")
      .parameters("expr, key, mode = 'GCM', padding = 'DEFAULT', iv = '', aad = ''")
      .example("length(aes_encrypt('secret', 'sixteen byte key'))", "34")
      .bind(bind_encrypt);

  registry.define("aes_decrypt", "The binary that `aes_encrypt` encrypted.")
      .parameters(decrypt_parameters)
      .example("string(aes_decrypt(aes_encrypt('secret', 'sixteen byte key'), 'sixteen byte key'))", "secret")
      .overload(decryption());

  registry.define("try_aes_decrypt", "As `aes_decrypt`, but NULL for any error.")
      .parameters(decrypt_parameters)
      .example("try_aes_decrypt('no ciphertext', 'sixteen byte key')", "NULL")
      .bind([](Binding& binding) { return null_on_failure(apply(binding, decryption())); });
}

}  // namespace iskra::inline functions
