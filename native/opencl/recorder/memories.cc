#include "memories.h"

#include <algorithm>
#include <utility>

namespace clscope::recorder {
namespace {

// A box with more separate rows than this is recorded as the range around it.
constexpr uint64_t kMostRows = 256;

uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// The entry with the highest address at or below the pointer, if its bytes reach the pointer.
template <typename Ranges>
const typename Ranges::value_type* rangeAround(const Ranges& ranges, const void* pointer) {
  auto range = ranges.upper_bound(addressOf(pointer));
  if (range == ranges.begin()) return nullptr;
  --range;
  return addressOf(pointer) - range->first < range->second.bytes ? &*range : nullptr;
}

template <typename Multimap, typename Matches>
auto findIn(Multimap& entries, const typename Multimap::key_type& key, Matches matches) {
  const auto [first, end] = entries.equal_range(key);
  const auto entry = std::find_if(first, end, [&](auto& each) { return matches(each.second); });
  return entry == end ? entries.end() : entry;
}

}  // namespace

Access Memory::access(Use use, uint64_t from, uint64_t count) const {
  return {.buffer = buffer,
          .offset = offset + from,
          .bytes = count,
          .reads = use == Use::kRead || use == Use::kReadWrite,
          .writes = use == Use::kWrite || use == Use::kReadWrite};
}

Access Memory::assumedAccess(Use use) const {
  Access whole = access(use, 0, bytes);
  whole.assumed = true;
  return whole;
}

void Memories::addSvm(const void* pointer, const Memory& memory) {
  svm_.insert_or_assign(addressOf(pointer), memory);
}

void Memories::removeSvm(const void* pointer) { svm_.erase(addressOf(pointer)); }

std::optional<Memory> Memories::findSvm(const void* pointer) const {
  const auto* allocation = rangeAround(svm_, pointer);
  if (allocation == nullptr) return std::nullopt;
  Memory rest = allocation->second;
  rest.offset = addressOf(pointer) - allocation->first;
  rest.bytes -= rest.offset;
  return rest;
}

void Memories::touch(Shape& shape, Use use, cl_mem memory, size_t offset, size_t bytes) {
  shape.bytes = bytes;
  if (const Memory* known = objects.find(memory)) {
    shape.accesses.push_back(known->access(use, offset, bytes));
  }
}

void Memories::touch(Shape& shape, Use use, cl_mem memory, const Box& box) {
  const Memory* known = objects.find(memory);
  if (known == nullptr || box.origin == nullptr || box.region == nullptr) return;
  const bool isImage = known->pixelBytes > 0;
  const uint64_t unit = isImage ? known->pixelBytes : 1;
  uint64_t width = box.region[0] * unit;
  uint64_t rows = box.region[1];
  uint64_t slices = box.region[2];
  uint64_t rowPitch = isImage ? known->rowPitch : box.rowPitch;
  if (rowPitch == 0) rowPitch = width;
  uint64_t slicePitch = isImage ? known->slicePitch : box.slicePitch;
  if (slicePitch == 0) slicePitch = rows * rowPitch;
  const uint64_t start =
      box.origin[0] * unit + box.origin[1] * rowPitch + box.origin[2] * slicePitch;
  shape.bytes = width * rows * slices;
  if (shape.bytes == 0) return;

  if (width == rowPitch) width *= std::exchange(rows, 1);
  if (rows == 1 && width == slicePitch) width *= std::exchange(slices, 1);
  if (rows > kMostRows || slices > kMostRows || rows * slices > kMostRows) {
    const uint64_t extent = (slices - 1) * slicePitch + (rows - 1) * rowPitch + width;
    shape.accesses.emplace_back(known->access(use, start, extent)).assumed = true;
    return;
  }
  for (uint64_t slice = 0; slice < slices; ++slice) {
    for (uint64_t row = 0; row < rows; ++row) {
      shape.accesses.push_back(
          known->access(use, start + slice * slicePitch + row * rowPitch, width));
    }
  }
}

void Memories::touchSvm(Shape& shape, Use use, const void* pointer, size_t bytes) const {
  shape.bytes = bytes;
  if (const auto known = findSvm(pointer)) shape.accesses.push_back(known->access(use, 0, bytes));
}

uint64_t Memories::assume(Shape& shape, Use use, std::span<const cl_mem> memories) {
  uint64_t bytes = 0;
  for (cl_mem memory : memories) {
    if (const Memory* known = objects.find(memory)) {
      shape.accesses.push_back(known->assumedAccess(use));
      bytes += known->bytes;
    }
  }
  return bytes;
}

void Memories::useHost(Shape& shape, const void* pointer) const {
  const auto* mapping = rangeAround(mappings_, pointer);
  const bool isPinned = mapping != nullptr && mapping->second.isPinned;
  shape.hostMemory = isPinned ? HostMemory::kPinned : HostMemory::kPageable;
}

void Memories::addMapping(cl_mem memory, const void* pointer, cl_map_flags flags,
                          const Shape& map) {
  const Memory* known = objects.find(memory);
  Mapping mapping{.memory = memory,
                  .bytes = map.bytes.value_or(0),
                  .isPinned = known != nullptr && (known->flags & CL_MEM_ALLOC_HOST_PTR) != 0,
                  .writtenBack = map.accesses};
  for (Access& access : mapping.writtenBack) {
    access.writes = flags != CL_MAP_READ;
    access.reads = !access.writes;
  }
  mappings_.emplace(addressOf(pointer), std::move(mapping));
  mappedAt_.emplace(memory, addressOf(pointer));
}

void Memories::endMapping(Shape& unmap, cl_mem memory, const void* pointer) {
  const uintptr_t address = addressOf(pointer);
  const auto mapping =
      findIn(mappings_, address, [&](const Mapping& each) { return each.memory == memory; });
  if (mapping == mappings_.end()) return;
  unmap.bytes = mapping->second.bytes;
  unmap.accesses = mapping->second.writtenBack;
  mappings_.erase(mapping);
  mappedAt_.erase(findIn(mappedAt_, memory, [&](uintptr_t each) { return each == address; }));
}

void Memories::releaseObject(cl_mem memory) {
  if (objects.find(memory) == nullptr) return;
  objects.release(memory);
  if (objects.find(memory) != nullptr) return;
  // Programs often release a pinned buffer without unmapping it.
  Shape unused;
  for (auto left = mappedAt_.find(memory); left != mappedAt_.end(); left = mappedAt_.find(memory)) {
    endMapping(unused, memory, reinterpret_cast<const void*>(left->second));
  }
}

}  // namespace clscope::recorder
