#include "io/output_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <iskra/error.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <random>
#include <set>
#include <system_error>
#include <utility>

#include "base/names.h"
#include "io/file.h"
#include "io/parquet/write.h"
#include "io/print.h"

namespace iskra::inline io {
namespace {

[[noreturn]] void refuse_write(std::string_view name) {
  throw Error("FAILED_WRITE_FILE", fmt::format("Cannot write {}: {}.", name, std::generic_category().message(errno)));
}

/// A reader finds a column or a field by its name.
void expect_distinct_names(std::span<const Field> fields) {
  std::set<std::string> seen;
  for (const Field& field : fields) {
    if (!seen.insert(ascii_lower(field.name)).second) {
      throw Error("COLUMN_ALREADY_EXISTS",
                  fmt::format("A file cannot hold two fields named `{}`. Rename one with AS.", field.name));
    }
    expect_distinct_names(field.type.fields());
  }
}

class DistinctlyNamed final : public BatchStream {
 public:
  explicit DistinctlyNamed(BatchStream& rows) : rows_(rows), schema_(rows.schema()) {
    std::set<std::string> taken;
    for (const Field& column : schema_) taken.insert(ascii_lower(column.name));
    std::map<std::string, int> copies;
    for (Field& column : schema_) {
      const auto [entry, is_first] = copies.emplace(ascii_lower(column.name), 0);
      if (is_first) continue;
      while (!taken.insert(fmt::format("{}_{}", entry->first, ++entry->second)).second) continue;
      column.name += fmt::format("_{}", entry->second);
    }
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  std::optional<Batch> next() override { return rows_.next(); }

 private:
  BatchStream& rows_;
  Schema schema_;
};

}  // namespace

void write_fully(int descriptor, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) refuse_write(name);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)), target_(path_) {
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else if (!exists || ::access(path_.c_str(), W_OK) == 0) {
    if (exists) target_ = std::filesystem::canonical(path_);
    draft_ = target_.parent_path() / fmt::format(".iskra-{:08x}.tmp", std::random_device()());
    descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, exists ? old.st_mode & 0777 : 0666);
  }
  if (descriptor_ < 0) refuse_write(path_.native());
  if (!exists || draft_.empty()) return;
  if (::fchown(descriptor_, old.st_uid, old.st_gid) != 0) {
    discard();
    throw Error("FAILED_WRITE_FILE", fmt::format("Cannot replace {} and keep its owner and group. Remove it first, or "
                                                 "write to another path.",
                                                 path_.native()));
  }
  ::fchmod(descriptor_, old.st_mode & 0777);
}

OutputFile::~OutputFile() { discard(); }

void OutputFile::discard() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void OutputFile::commit() {
  // Otherwise a crash could leave the new name on a file whose bytes never reached the disk.
  if (!draft_.empty() && ::fsync(descriptor_) != 0) refuse_write(path_.native());
  if (::close(std::exchange(descriptor_, -1)) != 0) refuse_write(path_.native());
  if (!draft_.empty() && ::rename(draft_.c_str(), target_.c_str()) != 0) refuse_write(path_.native());
  draft_.clear();
}

bool can_write(const std::filesystem::path& path) {
  return !format_of_extension(path).empty() && format_of_extension(path) != "xml";
}

void write_file(OutputFile& file, BatchStream& result, const Settings& settings, bool escapes_formulas) {
  DistinctlyNamed rows(result);
  const std::filesystem::path& path = file.path();
  const std::string_view format = format_of_extension(path);
  if (format.empty()) {
    throw Error("DATA_SOURCE_NOT_FOUND", fmt::format("{} does not end in {}.", path.native(), writable_extensions));
  }
  expect_distinct_names(rows.schema());
  const TextSink sink = [&file](std::string_view bytes) { file.write(bytes); };
  if (format == "parquet") {
    write_parquet(rows, sink);
  } else if (format == "json") {
    print_rows(rows, PrintFormat::jsonl, settings, sink);
  } else {
    print_separated(rows, {same_name(path.extension().native(), ".tsv") ? '\t' : ',', escapes_formulas}, settings,
                    sink);
  }
  file.commit();
}

}  // namespace iskra::inline io
