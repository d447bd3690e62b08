#include "io/byte_input.h"

#include <fmt/format.h>
#include <iskra/error.h>
#include <unicode/ucnv.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/names.h"

namespace iskra::inline io {
namespace {

constexpr std::size_t piece_size = 1 << 16;

}  // namespace

ByteInput::ByteInput(const std::filesystem::path& path, const std::string& encoding)
    : path_(path), file_(nullptr, gzclose), from_(nullptr, ucnv_close), to_(nullptr, ucnv_close) {
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error == std::errc::not_supported) refuse("it is not a regular file, so it cannot be read more than once");
  file_.reset(gzopen(path.c_str(), "rbe"));
  if (!file_) refuse(std::generic_category().message(errno));
  gzbuffer(file_.get(), piece_size);
  if (encoding.empty()) return;

  UErrorCode status = U_ZERO_ERROR;
  from_.reset(ucnv_open(encoding.c_str(), &status));
  to_.reset(ucnv_open("UTF-8", &status));
  if (U_FAILURE(status) != 0) {
    throw Error("INVALID_PARAMETER_VALUE.CHARSET", fmt::format("There is no encoding {}.", excerpt(encoding)));
  }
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
  const std::size_t count = gzfread(buffer.data(), 1, buffer.size(), file_.get());
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) refuse(std::generic_category().message(errno));
  if (code != Z_OK) refuse("its gzip data is damaged or cut short");
  return count;
}

double ByteInput::share_done() const {
  return std::min(1.0,
                  static_cast<double>(gzoffset(file_.get())) / static_cast<double>(std::max<std::uintmax_t>(size_, 1)));
}

void ByteInput::refuse(std::string_view reason) const {
  throw Error("FAILED_READ_FILE", fmt::format("Cannot read {}: {}.", path_.native(), reason));
}

}  // namespace iskra::inline io
