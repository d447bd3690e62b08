// Arrow arrays that are laid out by hand, each buffer of just its size so that a sanitizer sees any read past it.
#include "vector/arrow/import.h"

#include <gtest/gtest.h>
#include <iskra/error.h>

#include <cstring>
#include <numeric>
#include <string>
#include <vector>

#include "types/time_zone.h"
#include "vector/arrow/export.h"
#include "vector/value_text.h"

namespace iskra {
namespace {

using ByteList = std::vector<char>;

template <class T = std::int32_t>
ByteList values(std::initializer_list<T> list) {
  const auto* bytes = reinterpret_cast<const char*>(list.begin());
  return {bytes, bytes + list.size() * sizeof(T)};
}

ByteList text(std::string_view characters) { return {characters.begin(), characters.end()}; }

struct Sample {
  const char* format;
  std::int64_t length;
  std::vector<ByteList> buffers;
  std::vector<Sample> children = {};
  std::int64_t offset = 0;
  std::vector<Sample> dictionary = {};

  /// Fills the structs, which point into this sample.
  Sample& link() {
    for (const ByteList& buffer : buffers) pointers.push_back(buffer.empty() ? nullptr : buffer.data());
    for (Sample& child : children) {
      schemas.push_back(&child.link().schema);
      arrays.push_back(&child.array);
    }
    Sample* words = dictionary.empty() ? nullptr : &dictionary[0].link();
    schema = {format,
              "a",
              nullptr,
              0,
              std::ssize(children),
              schemas.data(),
              words == nullptr ? nullptr : &words->schema,
              [](ArrowSchema*) {}};
    array = {length,
             -1,
             offset,
             std::ssize(buffers),
             std::ssize(children),
             pointers.data(),
             arrays.data(),
             words == nullptr ? nullptr : &words->array,
             [](ArrowArray*) {}};
    return *this;
  }

  ArrowSchema schema = {};
  ArrowArray array = {};
  std::vector<const void*> pointers = {};
  std::vector<ArrowSchema*> schemas = {};
  std::vector<ArrowArray*> arrays = {};
};

std::string shown(const ArrowSchema& schema, const ArrowArray& array) {
  Arena arena;
  const Type type = import_field(schema).type;
  const Vector vector = import_vector(arena, schema, array);
  std::string out = type.to_string() + ":";
  for (Index row = 0; row < vector.size; ++row) {
    append_text(out += ' ', cell(vector, row), type, TextStyle::cast, *TimeZone::utc());
  }
  return out;
}

/// The sample's values, which must survive an export, or the condition of its error.
std::string read(Sample sample) {
  sample.link();
  try {
    Arena arena;
    const Field field = import_field(sample.schema);
    ArrowArray array = export_vector(import_vector(arena, sample.schema, sample.array), field.type, nullptr);
    ArrowSchema schema = export_field(field);
    std::string result = shown(sample.schema, sample.array);
    EXPECT_EQ(shown(*ArrowOwner(schema), *ArrowOwner(array)), result);
    return result;
  } catch (const Error& error) {
    return std::string(error.condition());
  }
}

Sample four() { return {"i", 4, {{}, values({1, 2, 3, 4})}}; }
Sample words() { return {"u", 2, {{}, values({0, 1, 3}), text("abc")}}; }

TEST(ArrowImport, ReadsSlicesOfFlatArrays) {
  EXPECT_EQ(read({"b", 3, {values<std::uint16_t>({0x0280}), values<std::uint16_t>({0x0080})}, {}, 7}),
            "boolean: true NULL false");
  EXPECT_EQ(read({"U", 1, {{}, values<std::int64_t>({0, 1, 3}), text("abc")}, {}, 1}), "string: bc");
  EXPECT_EQ(read({"w:2", 1, {{}, text("abcd")}, {}, 1}), "binary: cd");
  EXPECT_EQ(read({"u", 0, {{}, {}, {}}}), "string:");
  EXPECT_EQ(read({"n", 2, {}}), "void: NULL NULL");
}

TEST(ArrowImport, ConvertsWhatSqlHoldsOtherwise) {
  EXPECT_EQ(read({"L", 1, {{}, values<std::int64_t>({-1})}}), "decimal(20,0): 18446744073709551615");
  EXPECT_EQ(read({"e", 2, {{}, values<std::uint16_t>({0xBE00, 0x7C00})}}), "float: -1.5 Infinity");
  EXPECT_EQ(read({"d:5,2,256", 1, {{}, values<std::int64_t>({-5, -1, -1, -1})}}), "decimal(5,2): -0.05");
  EXPECT_EQ(read({"tsn:", 1, {{}, values<std::int64_t>({-1000})}}), "timestamp_ntz: 1969-12-31 23:59:59.999999");
  EXPECT_EQ(read({"tdm", 1, {{}, values<std::int64_t>({86'400'000})}}), "date: 1970-01-02");
  EXPECT_EQ(read({"tiD", 1, {{}, values({2, 3000})}}), "interval: 2 days 3 seconds");
  EXPECT_EQ(read({"ttu", 1, {{}, values<std::int64_t>({61'000'000})}}), "time(6): 00:01:01");
  EXPECT_EQ(read({"?", 0, {{}, {}}}), "UNSUPPORTED_ARROWTYPE");
}

TEST(ArrowImport, ReadsViewsDictionariesAndRuns) {
  EXPECT_EQ(read({"vu",
                  2,
                  {{}, values({1, int{'z'}, 0, 0, 13, 0, 0, 1}), text("_thirteen byte"), values<std::int64_t>({14})}}),
            "string: z thirteen byte");
  EXPECT_EQ(read({"+vl", 2, {{}, values({2, 0}), values({2, 3})}, {four()}}), "array<int>: [3, 4] [1, 2, 3]");
  EXPECT_EQ(read({"i", 3, {text("\5"), values({1, 99, 0})}, {}, 0, {words()}}), "string: bc NULL a");
  EXPECT_EQ(read({"+r", 2, {}, {{"i", 2, {{}, values({2, 3})}}, words()}, 1}), "string: a bc");
}

TEST(ArrowImport, ReadsSlicesOfNestedArrays) {
  EXPECT_EQ(read({"+l", 2, {text("\4"), values({0, 1, 3, 4})}, {four()}, 1}), "array<int>: NULL [4]");
  EXPECT_EQ(read({"+L", 1, {{}, values<std::int64_t>({0, 1, 2})}, {words()}, 1}), "array<string>: [bc]");
  EXPECT_EQ(read({"+w:2", 1, {{}}, {four()}, 1}), "array<int>: [3, 4]");
  EXPECT_EQ(read({"+m", 1, {{}, values({1, 2})}, {{"+s", 2, {{}}, {words(), four()}}}}), "map<string,int>: {bc -> 2}");
}

TEST(ArrowImport, RefusesMalformedArrays) {
  const Sample null_key{"+s", 1, {{}}, {{"i", 1, {values({0}), values({1})}}, four()}};
  const std::vector<Sample> samples = {
      {"i", -1, {{}, values({1})}},
      {"i", 1, {{}, values({1})}, {}, -1},
      {"i", 1, {{}, {}}},
      {"i", 1, {{}}},
      {"u", 2, {{}, values({0, 9, 3}), text("abc")}},
      {"u", 1, {{}, values({-1, 3}), text("abc")}},
      {"vu", 1, {{}, values({13, 0, 0, 2}), text("_thirteen byte"), values<std::int64_t>({14})}},
      {"vu", 1, {{}, values({13, 0, 1, 0}), text("_thirteen byte"), values<std::int64_t>({14})}},
      {"d:2,0", 1, {{}, values<std::int64_t>({100, 0})}},
      {"tss:", 1, {{}, values<std::int64_t>({INT64_MAX})}},
      {"w:", 1, {{}, text("a")}},
      {"+l", 1, {{}, values({0, 5})}, {four()}},
      {"+l", 1, {{}, values({0, 1})}},
      {"+vl", 1, {{}, values({3}), values({2})}, {four()}},
      {"+w:3", 2, {{}}, {four()}},
      {"+s", 5, {{}}, {four()}},
      {"+m", 1, {{}, values({0, 1})}, {null_key}},
      {"+r", 5, {}, {four(), four()}},
      {"i", 1, {{}, values({2})}, {}, 0, {words()}},
  };
  for (const Sample& sample : samples) EXPECT_EQ(read(sample), "MALFORMED_ARROW_DATA") << &sample - samples.data();
}

TEST(ArrowImport, SharesValuesAndOffsets) {
  Sample sample{"+l", 1, {{}, values({0, 1, 4})}, {four()}, 1};
  Arena arena;
  const Vector list = import_vector(arena, sample.link().schema, sample.array);
  EXPECT_EQ(list.data, sample.buffers[1].data() + sizeof(Index));
  EXPECT_EQ(list.elements().data, sample.children[0].buffers[1].data());

  const auto owner = std::make_shared<int>();
  {
    ArrowArray exported = export_vector(list.elements(), Kind::int32, owner);
    EXPECT_EQ(ArrowOwner(exported)->buffers[1], list.elements().data);
  }
  EXPECT_EQ(owner.use_count(), 1);
}

/// One long batch, and then an error.
class Numbers final : public BatchStream {
 public:
  Numbers() : numbers_(10'000) { std::ranges::iota(numbers_, 0); }

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  std::optional<Batch> next() override {
    if (std::exchange(is_read_, true)) throw Error("TEST", "The source broke.");
    return Batch{{flat_vector(numbers_.data(), 10'000)}, 10'000};
  }

 private:
  Schema schema_ = {{"n", Kind::int32}};
  std::vector<std::int32_t> numbers_;
  bool is_read_ = false;
};

TEST(ArrowImport, AStreamsBatchesOutliveItAndItsErrorsArrive) {
  ArrowArrayStream exported = export_stream(std::make_unique<Numbers>());
  auto stream = import_stream(exported);
  std::vector<Batch> batches;
  try {
    while (auto batch = stream->next()) batches.push_back(std::move(*batch));
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_EQ(error.message(), "[TEST] The source broke.");
  }
  stream.reset();
  ASSERT_EQ(batches.size(), 3U);
  EXPECT_EQ(batches[2].columns[0].values<std::int32_t>()[batches[2].rows - 1], 9'999);
}

}  // namespace
}  // namespace iskra
