#include "api/pack.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <new>

#include "api/value_access.h"
#include "base/text_bytes.h"
#include "vector/copy.h"
#include "vector/gather.h"
#include "vector/texts.h"

namespace iskra {
namespace {

constexpr std::size_t aligned(std::size_t bytes) { return (bytes + 15) & ~std::size_t{15}; }

/// The elements under some slots of a list whose ranges follow one another.
std::pair<Index, Index> elements_under(const Vector& list, Index first, Index size) {
  if (size == 0) return {0, 0};
  return {list.starts()[first], list.ends[first + size - 1] - list.starts()[first]};
}

/// Adds the bytes of a copy of the slots, or returns false where a list's ranges do not follow one another.
bool measure(const Vector& vector, Index first, Index size, std::size_t& bytes) {
  bytes += aligned(vector.child_count * sizeof(Vector)) + (vector.valid == nullptr ? 0 : aligned(size));
  if (vector.storage == Storage::list) {
    bytes += aligned(sizeof(Index) * (size + 1));
    const auto [start, count] = elements_under(vector, first, size);
    return (size <= 1 || vector.is_packed()) && measure(vector.elements(), start, count, bytes);
  }
  if (vector.storage == Storage::record) {
    return std::all_of(vector.children, vector.children + vector.child_count,
                       [&](const Vector& field) { return measure(field, first, size, bytes); });
  }
  bytes += aligned(width_of(vector.storage) * size);
  if (vector.storage == Storage::text) bytes += long_text_bytes(vector.values<TextView>() + first, size, nullptr);
  return true;
}

/// Adds the bytes of one row, after copying those parts of it whose ranges do not follow one another.
Vector regular_row(Arena& scratch, Cell cell, std::size_t& bytes) {
  const Vector row = expand(scratch, slice(scratch, *cell.vector, cell.slot, 1));
  if (row.storage == Storage::record) {
    bytes += aligned(row.child_count * sizeof(Vector)) + aligned(1);
    auto* fields = scratch.allocate<Vector>(row.child_count);
    for (std::size_t i = 0; i < row.child_count; ++i) fields[i] = regular_row(scratch, {&row.field(i), 0}, bytes);
    return record_vector(fields, row.child_count, 1, row.valid);
  }
  if (std::size_t total = bytes; measure(row, 0, 1, total)) {
    bytes = total;
    return row;
  }
  if (MemoryTracker* tracker = scratch.tracker()) tracker->require(bytes + expanded_size(row, tracker->limit()));
  const Vector copy = deep_copy(scratch, row);
  measure(copy, 0, 1, bytes);
  return copy;
}

/// Fills a measured block: arrays from its start, and texts from its end.
class Packer {
 public:
  Packer(char* block, std::size_t bytes) : next_(block), texts_(block + bytes) {}

  void copy(const Vector& from, Index first, Index size, Vector& to) {
    to = {.size = size, .child_count = from.child_count, .storage = from.storage};
    if (from.valid != nullptr) to.valid = copy_array<std::uint8_t>(from.valid + first, size);
    auto* children = take<Vector>(from.child_count);
    to.children = children;
    if (from.storage == Storage::list) {
      const auto [start, count] = elements_under(from, first, size);
      auto* offsets = take<Index>(size + 1);
      offsets[0] = 0;
      for (Index i = 0; i < size; ++i) offsets[i + 1] = from.ends[first + i] - start;
      to.data = offsets;
      to.ends = offsets + 1;
      copy(from.elements(), start, count, *children);
    } else if (from.storage == Storage::record) {
      for (std::size_t i = 0; i < from.child_count; ++i) copy(from.field(i), first, size, children[i]);
    } else if (from.storage == Storage::text) {
      to.data = own_texts(from.values<TextView>() + first, size);
    } else {
      const std::size_t width = width_of(from.storage);
      to.data = copy_array<char>(static_cast<const char*>(from.data) + width * first, width * size);
    }
  }

 private:
  template <class T>
  T* take(std::size_t count) {
    return static_cast<T*>(static_cast<void*>(std::exchange(next_, next_ + aligned(count * sizeof(T)))));
  }

  template <class T>
  const T* copy_array(const void* from, std::size_t bytes) {
    copy_text({static_cast<const char*>(from), bytes}, next_);
    return take<T>(bytes);
  }

  const TextView* own_texts(const TextView* texts, Index size) {
    auto* copies = take<TextView>(size);
    const std::size_t bytes = long_text_bytes(texts, size, nullptr);
    texts_ -= bytes;
    copy_texts(texts, size, nullptr, copies, {texts_, bytes});
    return copies;
  }

  char* next_;
  char* texts_;
};

/// Gives `std::allocate_shared` a block with room after the object, and tells where that room is.
template <class T>
struct WithRoom {
  using value_type = T;

  WithRoom(std::size_t bytes, char** room) : bytes(bytes), room(room) {}
  template <class Other>
  WithRoom(const WithRoom<Other>& other) : bytes(other.bytes), room(other.room) {}

  T* allocate(std::size_t count) {
    void* block = ::operator new(aligned(count * sizeof(T)) + bytes);
    *room = static_cast<char*>(block) + aligned(count * sizeof(T));
    return static_cast<T*>(block);
  }
  void deallocate(T* block, std::size_t /*count*/) { ::operator delete(block); }
  bool operator==(const WithRoom&) const = default;

  std::size_t bytes;
  char** room;
};

struct Header {
  explicit Header(std::shared_ptr<const Type> type) : type(std::move(type)) {}

  std::shared_ptr<const Type> type;
  Vector root;
};

}  // namespace

ResultType::ResultType(Type result) : type(std::move(result)) {
  static std::atomic<std::uint64_t> last_serial = 0;
  serial_ = ++last_serial;
}

const std::shared_ptr<const Type>& ResultType::local() const {
  struct Entry {
    std::uint64_t serial = 0;
    std::shared_ptr<const Type> type;
  };
  thread_local std::array<Entry, 64> entries;
  Entry& entry = entries[serial_ % entries.size()];
  if (entry.serial != serial_) entry = {serial_, std::make_shared<const Type>(type)};
  return entry.type;
}

Value packed_value(Arena& scratch, Cell cell, const std::shared_ptr<const Type>& type) {
  if (cell.is_null()) return {};
  MemoryTracker* tracker = scratch.tracker();
  std::size_t bytes = 0;
  Vector regular;
  if (!measure(*cell.vector, cell.slot, 1, bytes)) {
    bytes = 0;
    regular = regular_row(scratch, cell, bytes);
    cell = {&regular, 0};
  }
  if (tracker != nullptr) tracker->require(bytes);
  char* room = nullptr;
  auto header = std::allocate_shared<Header>(WithRoom<Header>(bytes, &room), type);
  Packer(room, bytes).copy(*cell.vector, cell.slot, 1, header->root);
  const Cell copy{&header->root, 0};
  return ValueAccess::shared(copy, *type, std::move(header));
}

}  // namespace iskra
