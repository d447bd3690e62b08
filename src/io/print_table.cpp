#include <fmt/format.h>
#include <iskra/error.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "io/print.h"
#include "io/screen_text.h"
#include "vector/value_text.h"

namespace iskra::inline io {
namespace {

/// A row is its printable cells, each closed by a control character that no cell can hold.
using Row = std::string;
constexpr char ends_value = '\n';
constexpr char ends_faint = '\r';

constexpr std::string_view bold = "\x1B[1m";
constexpr std::string_view faint = "\x1B[2m";
constexpr std::string_view plain = "\x1B[0m";

template <class Visit>
void for_each_cell(std::string_view row, std::size_t count, Visit visit) {
  for (std::size_t column = 0; column < count; ++column) {
    const auto* end = std::ranges::find_if(row, [](char c) { return c == ends_value || c == ends_faint; });
    visit(column, std::string_view(row.begin(), end), *end == ends_faint);
    row = {end + 1, row.end()};
  }
}

class Table {
 public:
  Table(const Schema& schema, const TableStyle& style) : schema_(schema), style_(style) {
    for (const Field& column : schema) {
      append_printable(names_, column.name);
      names_ += ends_value;
      append_printable(types_, column.type.to_string());
      types_ += ends_faint;
    }
  }

  void add(const Batch& batch, const TimeZone& zone) {
    const std::size_t head = style_.max_rows / 2;
    for (Index row = 0; row < batch.rows; ++row, ++count_) {
      const bool is_full = style_.max_rows > 0 && rows_.size() == style_.max_rows;
      if (is_full && std::cmp_greater(batch.rows - row, style_.max_rows - head)) continue;
      if (is_full) rows_.erase(rows_.begin() + static_cast<std::ptrdiff_t>(head));
      rows_.push_back(row_of(batch, row, zone));
      held_bytes_ += sizeof(Row) + rows_.back().size();
    }
    constexpr std::size_t most_held = 4 << 20;
    if (style_.spills && style_.max_rows == 0 && held_bytes_ > most_held) spill();
  }

  void print(const TextSink& sink) {
    measure();
    if (style_.max_width > 0) fit();
    append_rule();
    append_row(names_, bold);
    if (style_.shows_types) append_row(types_);
    append_rule();
    const auto print_row = [&](const Row& row) {
      constexpr std::size_t piece_size = 1 << 16;
      append_row(row);
      if (out_.size() >= piece_size) sink(std::exchange(out_, {}));
    };
    if (file_) std::rewind(file_.get());
    for (std::size_t i = 0; i < spilled_; ++i) print_row(read_spilled());
    const bool is_cut = count_ > spilled_ + rows_.size();
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (is_cut && i == style_.max_rows / 2) append_gap();
      print_row(rows_[i]);
    }
    append_rule();
    if (is_cut) out_ += fmt::format("{} rows, {} shown\n", count_, rows_.size());
    if (widths_.size() < schema_.size()) out_ += fmt::format("{} columns, {} shown\n", schema_.size(), widths_.size());
    sink(out_);
  }

 private:
  Row row_of(const Batch& batch, Index row, const TimeZone& zone) {
    row_.clear();
    for (std::size_t i = 0; i < schema_.size(); ++i) {
      const Cell value{&batch.columns[i], row};
      cell_.clear();
      append_text(cell_, value, schema_[i].type, TextStyle::show, zone);
      append_printable(row_, cell_);
      row_ += value.is_null() ? ends_faint : ends_value;
    }
    return row_;
  }

  static void expect_spill(bool has_worked) {
    if (has_worked) return;
    throw Error("FAILED_WRITE_FILE", "A table this long needs room for a temporary file. --format csv needs none.");
  }

  void spill() {
    measure();
    if (!file_) file_.reset(std::tmpfile());
    expect_spill(file_ != nullptr);
    for (const Row& row : rows_) {
      const std::size_t size = row.size();
      std::fwrite(&size, sizeof size, 1, file_.get());
      std::fwrite(row.data(), 1, size, file_.get());
    }
    expect_spill(std::fflush(file_.get()) == 0 && std::ferror(file_.get()) == 0);
    spilled_ += std::exchange(rows_, {}).size();
    held_bytes_ = 0;
  }

  const Row& read_spilled() {
    std::size_t size = 0;
    expect_spill(std::fread(&size, sizeof size, 1, file_.get()) == 1);
    row_.resize(size);
    expect_spill(std::fread(row_.data(), 1, size, file_.get()) == size);
    return row_;
  }

  /// Widens the columns for the rows that are held.
  void measure() {
    constexpr std::size_t least_width = 3;
    widths_.resize(schema_.size(), least_width);
    const auto widen = [this](const Row& row) {
      for_each_cell(row, widths_.size(), [this](std::size_t column, std::string_view text, bool /*is_faint*/) {
        widths_[column] = std::max(widths_[column], screen_width(text));
      });
    };
    widen(names_);
    if (style_.shows_types) widen(types_);
    std::ranges::for_each(rows_, widen);
  }

  /// Narrows the widest columns first, and drops the last ones rather than make any unreadable.
  void fit() {
    constexpr std::size_t readable = 12;
    const auto total = [this](std::size_t cap) {
      return std::accumulate(widths_.begin(), widths_.end(), std::size_t{1},
                             [cap](std::size_t sum, std::size_t width) { return sum + std::min(width, cap) + 1; });
    };
    widths_.resize(std::min(widths_.size(), style_.max_width));
    while (widths_.size() > 1 && total(readable) > style_.max_width) widths_.pop_back();
    std::size_t cap = style_.max_width;
    while (cap > 1 && total(cap) > style_.max_width) --cap;
    for (std::size_t& width : widths_) width = std::min(width, cap);
  }

  void append_rule() {
    for (const std::size_t width : widths_) (out_ += '+').append(width, '-');
    out_ += "+\n";
  }

  void append_gap() {
    Row gap;
    for (std::size_t i = 0; i < widths_.size(); ++i) gap.append("...") += ends_faint;
    append_row(gap);
  }

  void append_row(const Row& row, std::string_view emphasis = {}) {
    for_each_cell(row, widths_.size(), [&](std::size_t column, std::string_view text, bool is_faint) {
      if (style_.max_width > 0) text = cell_ = cut_to_width(text, widths_[column]);
      const std::string_view colour = !style_.colours ? "" : is_faint ? faint : emphasis;
      out_ += '|';
      if (colour.empty()) {
        out_ += text;
      } else {
        out_.append(colour).append(text).append(plain);
      }
      out_.append(widths_[column] - screen_width(text), ' ');
    });
    out_ += "|\n";
  }

  const Schema& schema_;
  const TableStyle& style_;
  Row names_;
  Row types_;
  std::deque<Row> rows_;
  std::size_t held_bytes_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::size_t spilled_ = 0;
  std::size_t count_ = 0;
  std::vector<std::size_t> widths_;
  std::string cell_;
  Row row_;
  std::string out_;
};

}  // namespace

void print_table(BatchStream& rows, const TimeZone& zone, const TextSink& sink, const TableStyle& style) {
  Table table(rows.schema(), style);
  while (const auto batch = rows.next()) table.add(*batch, zone);
  table.print(sink);
}

}  // namespace iskra::inline io
