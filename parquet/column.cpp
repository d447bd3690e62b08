// Flat columns go past Arrow's table reader, which takes twice as long to make arrays of them.
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <parquet/column_reader.h>

#include <algorithm>

#include "parts.h"

namespace iskra {
namespace {

/// What the two kinds of column share: pages and NULLs.
template <class Slot>
class LevelledColumn : public ParquetColumn {
 public:
  explicit LevelledColumn(std::shared_ptr<parquet::ColumnReader> reader) : reader_(std::move(reader)) {}

  bool read(std::int32_t rows, void* memory, std::uint8_t* valid) final {
    auto* slots = static_cast<Slot*>(memory);
    levels_.resize(rows);
    std::int64_t values = 0;
    for (std::int64_t done = 0; done < rows;) {
      std::int64_t found = 0;
      const std::int64_t levels = read_page(rows - done, levels_.data() + done, slots + values, found);
      if (levels <= 0) throw std::runtime_error("a column has fewer rows than the footer says");
      done += levels;
      values += found;
    }
    if (values == rows) return false;

    std::ranges::transform(levels_, valid, [](std::int16_t level) { return level != 0; });
    if (std::count(valid, valid + rows, 1) != values) throw std::runtime_error("a page lacks some of its values");
    // The values lie side by side, and move to their rows from the last on.
    for (std::int32_t row = rows - 1; row >= 0; --row) {
      values -= valid[row];
      slots[row] = valid[row] != 0 ? slots[values] : Slot{};
    }
    return true;
  }

  [[nodiscard]] std::span<const std::string_view> dictionary() const final { return dictionary_; }

 protected:
  /// Reads no further than the page's end. Gives the number of rows, and that of their values in `found`.
  virtual std::int64_t read_page(std::int64_t rows, std::int16_t* levels, Slot* slots, std::int64_t& found) = 0;

  std::shared_ptr<parquet::ColumnReader> reader_;
  std::vector<std::string_view> dictionary_;

 private:
  std::vector<std::int16_t> levels_;
};

template <class Reader, class Slot = typename Reader::T>
class NumberColumn final : public LevelledColumn<Slot> {
 public:
  using LevelledColumn<Slot>::LevelledColumn;

 private:
  using Value = typename Reader::T;

  std::int64_t read_page(std::int64_t rows, std::int16_t* levels, Slot* slots, std::int64_t& found) override {
    auto& reader = static_cast<Reader&>(*this->reader_);
    if constexpr (std::is_same_v<Value, Slot>) {
      return reader.ReadBatch(rows, levels, nullptr, slots, &found);
    } else {
      values_.resize(rows);
      const std::int64_t count = reader.ReadBatch(rows, levels, nullptr, values_.data(), &found);
      if constexpr (std::is_integral_v<Value>) {
        std::copy_n(values_.data(), found, slots);
      } else {
        const auto width = static_cast<std::size_t>(reader.descr()->type_length());
        std::transform(values_.data(), values_.data() + found, slots,
                       [width](Value value) { return digits_in({value.ptr, width}); });
      }
      return count;
    }
  }

  std::vector<Value> values_;
};

class DictionaryColumn final : public LevelledColumn<std::int32_t> {
 public:
  using LevelledColumn::LevelledColumn;

 private:
  std::int64_t read_page(std::int64_t rows, std::int16_t* levels, std::int32_t* slots, std::int64_t& found) override {
    const parquet::ByteArray* entries = nullptr;
    std::int32_t size = 0;
    const std::int64_t count = static_cast<parquet::ByteArrayReader&>(*reader_).ReadBatchWithDictionary(
        rows, levels, nullptr, slots, &found, &entries, &size);
    for (std::size_t i = dictionary_.size(); i < static_cast<std::size_t>(size); ++i)
      dictionary_.emplace_back(reinterpret_cast<const char*>(entries[i].ptr), entries[i].len);

    // A negative position wraps to a huge one.
    std::uint32_t greatest = 0;
    for (std::int64_t i = 0; i < found; ++i) greatest = std::max(greatest, static_cast<std::uint32_t>(slots[i]));
    if (found > 0 && greatest >= dictionary_.size()) throw std::runtime_error("a value lies outside its dictionary");
    return count;
  }
};

const parquet::ColumnDescriptor* flat_leaf(const parquet::arrow::SchemaField& field,
                                           const parquet::SchemaDescriptor& schema) {
  return field.is_leaf() && field.level_info.rep_level == 0 ? schema.Column(field.column_index) : nullptr;
}

}  // namespace

bool has_plain_numbers(const parquet::arrow::SchemaField& field, const parquet::SchemaDescriptor& schema) {
  const parquet::ColumnDescriptor* leaf = flat_leaf(field, schema);
  if (leaf == nullptr) return false;
  const arrow::DataType& type = *field.field->type();
  const parquet::Type::type stored = leaf->physical_type();
  if (arrow::is_decimal(type.id())) {
    constexpr int most_digits = 18;
    return leaf->logical_type()->is_decimal() && stored != parquet::Type::BYTE_ARRAY &&
           static_cast<const arrow::DecimalType&>(type).precision() <= most_digits;
  }
  switch (type.id()) {
    case arrow::Type::INT32:
    case arrow::Type::DATE32:
      return stored == parquet::Type::INT32;
    case arrow::Type::INT64:
      return stored == parquet::Type::INT64;
    case arrow::Type::FLOAT:
      return stored == parquet::Type::FLOAT;
    case arrow::Type::DOUBLE:
      return stored == parquet::Type::DOUBLE;
    case arrow::Type::TIMESTAMP:
      return stored == parquet::Type::INT64 &&
             static_cast<const arrow::TimestampType&>(type).unit() == arrow::TimeUnit::MICRO;
    default:
      return false;
  }
}

bool has_texts(const parquet::arrow::SchemaField& field, const parquet::SchemaDescriptor& schema) {
  const parquet::ColumnDescriptor* leaf = flat_leaf(field, schema);
  const arrow::Type::type type = field.field->type()->id();
  return leaf != nullptr && leaf->physical_type() == parquet::Type::BYTE_ARRAY &&
         (arrow::is_base_binary_like(type) || arrow::is_binary_view_like(type));
}

std::int64_t digits_in(std::span<const std::uint8_t> bytes) {
  std::int64_t digits = !bytes.empty() && bytes.front() >= 0x80 ? -1 : 0;
  for (const std::uint8_t byte : bytes) {
    if (__builtin_mul_overflow(digits, 256, &digits))
      throw std::runtime_error("a decimal has more digits than its precision");
    digits |= byte;
  }
  return digits;
}

std::unique_ptr<ParquetColumn> open_column(parquet::RowGroupReader& group, const parquet::arrow::SchemaField& field) {
  const parquet::SchemaDescriptor& schema = *group.metadata()->schema();
  if (has_texts(field, schema)) {
    auto reader = group.ColumnWithExposeEncoding(field.column_index, parquet::ExposedEncoding::DICTIONARY);
    if (reader->GetExposedEncoding() != parquet::ExposedEncoding::DICTIONARY) return nullptr;
    return std::make_unique<DictionaryColumn>(std::move(reader));
  }
  if (!has_plain_numbers(field, schema)) return nullptr;

  const auto reader = group.Column(field.column_index);
  switch (reader->type()) {
    case parquet::Type::INT32:
      if (!arrow::is_decimal(field.field->type()->id()))
        return std::make_unique<NumberColumn<parquet::Int32Reader>>(reader);
      return std::make_unique<NumberColumn<parquet::Int32Reader, std::int64_t>>(reader);
    case parquet::Type::INT64:
      return std::make_unique<NumberColumn<parquet::Int64Reader>>(reader);
    case parquet::Type::FLOAT:
      return std::make_unique<NumberColumn<parquet::FloatReader>>(reader);
    case parquet::Type::DOUBLE:
      return std::make_unique<NumberColumn<parquet::DoubleReader>>(reader);
    default:
      return std::make_unique<NumberColumn<parquet::FixedLenByteArrayReader, std::int64_t>>(reader);
  }
}

}  // namespace iskra
