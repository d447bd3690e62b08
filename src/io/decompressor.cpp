#include "io/decompressor.h"

#include <bzlib.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <new>

#include "base/error.h"
#include "base/names.h"

namespace iskra::inline io {
namespace {

/// zlib and bzip2 give their streams the same fields. `step` runs one of them.
template <class Stream, class Step>
int advance(Stream& stream, std::span<char>& in, std::span<char>& out, Step step) {
  constexpr std::size_t most_bytes = 1 << 30;
  const std::size_t room = std::min(out.size(), most_bytes);
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(in.data());
  stream.avail_in = static_cast<unsigned>(in.size());
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
  stream.avail_out = static_cast<unsigned>(room);
  const int code = step();
  in = in.last(stream.avail_in);
  out = out.subspan(room - stream.avail_out);
  return code;
}

/// Reads gzip's wrapping and zlib's, which Hadoop calls deflate.
class Inflater final : public Decompressor {
 public:
  Inflater() {
    constexpr int either_wrapping = 32;
    if (inflateInit2(&stream_, MAX_WBITS + either_wrapping) != Z_OK) throw std::bad_alloc();
  }
  ~Inflater() override { inflateEnd(&stream_); }

  Status unpack(std::span<char>& in, std::span<char>& out) override {
    const int code = advance(stream_, in, out, [this] { return inflate(&stream_, Z_NO_FLUSH); });
    if (code == Z_STREAM_END) return Status::ended;
    return code == Z_OK || code == Z_BUF_ERROR ? Status::goes_on : Status::damaged;
  }

 private:
  z_stream stream_{};
};

class Bzip2 final : public Decompressor {
 public:
  Bzip2() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bzip2() override { BZ2_bzDecompressEnd(&stream_); }

  Status unpack(std::span<char>& in, std::span<char>& out) override {
    const int code = advance(stream_, in, out, [this] { return BZ2_bzDecompress(&stream_); });
    if (code == BZ_STREAM_END) return Status::ended;
    return code == BZ_OK ? Status::goes_on : Status::damaged;
  }

 private:
  bz_stream stream_{};
};

template <class Codec>
std::unique_ptr<Decompressor> start() {
  return std::make_unique<Codec>();
}

constexpr auto compressions = std::to_array<Compression>({
    {"gzip", ".gz", start<Inflater>},
    {"deflate", ".deflate", start<Inflater>},
    {"bzip2", ".bz2", start<Bzip2>},
    {"LZ4", ".lz4", nullptr},
    {"Snappy", ".snappy", nullptr},
    {"Zstandard", ".zst", nullptr},
    {"Zstandard", ".zstd", nullptr},
    {"xz", ".xz", nullptr},
    {"ZIP", ".zip", nullptr},
});

}  // namespace

const Compression* compression_named(const std::filesystem::path& path) {
  const auto* found = std::ranges::find(compressions, ascii_lower(path.extension().native()), &Compression::extension);
  return found == compressions.end() ? nullptr : found;
}

const Compression* compression_of(const std::filesystem::path& path, std::string_view first_bytes) {
  const Compression* gzip = &compressions.front();
  if (first_bytes.starts_with("\x1F\x8B")) return gzip;
  const Compression* named = compression_named(path);
  if (named == nullptr || named == gzip) return nullptr;
  if (named->start != nullptr) return named;
  throw not_implemented(fmt::format("the {} compression of {}", named->name, path.native()), {},
                        "It reads gzip, deflate and bzip2.");
}

}  // namespace iskra::inline io
