#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "base/utf8.h"

namespace iskra::inline functions {

struct Murmur3 {
  using Hash = std::uint32_t;
  using Result = std::int32_t;

  static Hash of(std::string_view bytes, Hash hash) {
    std::size_t at = 0;
    for (; at + 4 <= bytes.size(); at += 4) hash = mix(hash, load_word<std::uint32_t>(bytes.data() + at));
    // Unlike the published algorithm, Spark mixes each remaining byte as a signed word.
    for (; at < bytes.size(); ++at) hash = mix(hash, static_cast<std::uint32_t>(static_cast<std::int8_t>(bytes[at])));
    return finish(hash, bytes.size());
  }
  static Hash of(std::int32_t word, Hash hash) { return finish(mix(hash, word), 4); }
  static Hash of(std::int64_t word, Hash hash) { return finish(mix(mix(hash, word), word >> 32), 8); }

 private:
  static Hash mix(Hash hash, std::uint32_t word) {
    return std::rotl(hash ^ std::rotl(word * 0xCC9E2D51, 15) * 0x1B873593, 13) * 5 + 0xE6546B64;
  }
  static Hash finish(Hash hash, std::uint32_t size) {
    hash ^= size;
    hash = (hash ^ hash >> 16) * 0x85EBCA6B;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35;
    return hash ^ hash >> 16;
  }
};

}  // namespace iskra::inline functions
