#include "io/byte_input.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace iskra::inline io {
namespace {

constexpr std::size_t piece_size = 1 << 16;

}  // namespace

ByteInput::ByteInput(const std::filesystem::path& path, const std::string& encoding)
    : path_(path), file_(nullptr, std::fclose), from_(nullptr, ucnv_close), to_(nullptr, ucnv_close) {
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error == std::errc::not_supported) refuse("it is not a regular file, so it cannot be read more than once");
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_) refuse(std::generic_category().message(errno));
  std::array<char, 2> first{};
  compression_ = compression_of(path, {first.data(), read_stored(first)});
  if (std::fseek(file_.get(), 0, SEEK_SET) != 0) refuse(std::generic_category().message(errno));
  done_ = 0;
  if (compression_ != nullptr) packed_.resize(piece_size);
  if (encoding.empty()) return;

  UErrorCode status = U_ZERO_ERROR;
  from_.reset(ucnv_open(encoding.c_str(), &status));
  to_.reset(ucnv_open("UTF-8", &status));
  if (U_FAILURE(status) != 0) refuse(u_errorName(status));
  raw_.resize(piece_size);
  pivot_.resize(piece_size);
  pivot_start_ = pivot_end_ = pivot_.data();
}

std::size_t ByteInput::read(std::span<char> buffer) {
  if (!from_) return read_raw(buffer);
  char* out = buffer.data();
  char* const end = out + buffer.size();
  for (bool is_last = false; out != end && !is_last;) {
    if (unconverted_.empty()) unconverted_ = {raw_.data(), read_raw(raw_)};
    is_last = unconverted_.empty();
    const char* in = unconverted_.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx(to_.get(), from_.get(), &out, end, &in, in + unconverted_.size(), pivot_.data(), &pivot_start_,
                   &pivot_end_, pivot_.data() + pivot_.size(), 0, is_last ? 1 : 0, &status);
    if (U_FAILURE(status) != 0 && status != U_BUFFER_OVERFLOW_ERROR) refuse(u_errorName(status));
    unconverted_ = unconverted_.subspan(static_cast<std::size_t>(in - unconverted_.data()));
  }
  return static_cast<std::size_t>(out - buffer.data());
}

std::size_t ByteInput::read_raw(std::span<char> buffer) {
  return compression_ == nullptr ? read_stored(buffer) : read_packed(buffer);
}

std::size_t ByteInput::read_stored(std::span<char> buffer) {
  const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file_.get());
  if (std::ferror(file_.get()) != 0) refuse(std::generic_category().message(errno));
  done_ += count;
  return count;
}

std::size_t ByteInput::read_packed(std::span<char> buffer) {
  std::span<char> out = buffer;
  while (!out.empty()) {
    if (unread_.empty()) unread_ = {packed_.data(), read_stored(packed_)};
    const bool is_last = unread_.empty();
    if (!stream_ && is_last) break;
    // Some tools pad a file with zeros. Anything else after a stream must be another one.
    while (!stream_ && !unread_.empty() && unread_.front() == 0) unread_ = unread_.subspan(1);
    if (!stream_ && unread_.empty()) continue;
    if (!stream_) stream_ = compression_->start();
    const std::size_t room = out.size();
    const Decompressor::Status status = stream_->unpack(unread_, out);
    if (status == Decompressor::Status::ended) {
      stream_.reset();
    } else if (status == Decompressor::Status::damaged || (is_last && out.size() == room)) {
      refuse(fmt::format("its {} data is damaged, cut short or followed by other bytes", compression_->name));
    }
  }
  return buffer.size() - out.size();
}

double ByteInput::share_done() const {
  return std::min(1.0, static_cast<double>(done_) / static_cast<double>(std::max<std::uintmax_t>(size_, 1)));
}

void ByteInput::refuse(std::string_view reason) const {
  throw Error("FAILED_READ_FILE", fmt::format("Cannot read {}: {}.", path_.native(), reason));
}

}  // namespace iskra::inline io
