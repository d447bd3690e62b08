#pragma once

#include "io/part_format.h"
#include "io/text_input.h"
#include "vector/builder.h"

namespace iskra::inline io {

/// Makes batches of a text file's records. Their texts lie in the window, so a batch ends where that does.
class RecordReader : public PartReader {
 public:
  std::optional<Batch> next(Arena& arena) final;
  [[nodiscard]] double share_done() const final { return input_.share_done(); }

 protected:
  /// `type` is the struct of the wanted columns.
  RecordReader(const std::filesystem::path& path, const FormatOptions& options, Type type, QueryContext& context)
      : input_(path, options, context), mode_(options.mode()), type_(std::move(type)) {}

  /// Takes a record from the window, and appends it or not. Returns false where the window holds no whole one.
  virtual bool read_record(Builder& out) = 0;

  /// Does as the mode says with the malformed record that has just been appended.
  void treat_malformed(Builder& out, const char* place, std::string_view fault) const;

  TextInput input_;

 private:
  ParseMode mode_;
  Type type_;
  Index expected_rows_ = 0;
};

/// Throws the error for a malformed record.
[[noreturn]] void refuse_record(const TextInput& input, const char* place, std::string_view fault);

}  // namespace iskra::inline io
