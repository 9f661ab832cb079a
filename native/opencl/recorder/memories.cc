#include "memories.h"

#include <algorithm>
#include <utility>

namespace clscope::recorder {
namespace {

// A box with more separate rows than this is recorded as the range around it.
constexpr uint64_t kMostRows = 256;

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

[[gnu::always_inline]] inline void addAccess(Shape& shape, const Memory& memory, Use use,
                                             const Access& within) {
  Access& access = shape.accesses.emplace_back(within);
  access.buffer = memory.buffer;
  access.offset += memory.offset;
  access.reads = use != Use::kWrite;
  access.writes = use != Use::kRead;
  if (memory.hostAddress == 0) return;
  Access onHost = access;
  onHost.buffer = kHostBuffer;
  onHost.offset += memory.hostAddress;
  onHost.assumed = true;  // The driver may work on a copy.
  shape.accesses.push_back(onHost);
}

// `unit` is the bytes of one step along x. Returns the bytes in the box.
uint64_t touchBox(Shape& shape, const Memory& memory, Use use, const Box& box, uint64_t unit) {
  if (box.origin == nullptr || box.region == nullptr) return 0;
  uint64_t width = box.region[0] * unit;
  uint64_t rows = box.region[1];
  uint64_t slices = box.region[2];
  const uint64_t rowPitch = box.rowPitch != 0 ? box.rowPitch : width;
  const uint64_t slicePitch = box.slicePitch != 0 ? box.slicePitch : rows * rowPitch;
  const uint64_t start =
      box.origin[0] * unit + box.origin[1] * rowPitch + box.origin[2] * slicePitch;
  const uint64_t bytes = width * rows * slices;
  if (bytes == 0) return 0;

  if (width == rowPitch) width *= std::exchange(rows, 1);
  if (rows == 1 && width == slicePitch) width *= std::exchange(slices, 1);
  if (rows > kMostRows || slices > kMostRows || rows * slices > kMostRows) {
    const uint64_t extent = (slices - 1) * slicePitch + (rows - 1) * rowPitch + width;
    addAccess(shape, memory, use, {.offset = start, .bytes = extent, .assumed = true});
    return bytes;
  }
  for (uint64_t slice = 0; slice < slices; ++slice) {
    for (uint64_t row = 0; row < rows; ++row) {
      memory.touch(shape, use, start + slice * slicePitch + row * rowPitch, width);
    }
  }
  return bytes;
}

bool isInHostMemory(const Memory& memory) { return (memory.flags & CL_MEM_ALLOC_HOST_PTR) != 0; }

}  // namespace

void Memory::touch(Shape& shape, Use use, uint64_t from, uint64_t count) const {
  addAccess(shape, *this, use, {.offset = from, .bytes = count});
}

void Memory::assume(Shape& shape, Use use, int32_t argument) const {
  addAccess(shape, *this, use, {.bytes = bytes, .assumed = true, .argument = argument});
}

void Memories::addObject(cl_mem handle, Memory memory) {
  holders_.emplace(memory.buffer, addressOf(handle));
  objects.add(handle, std::make_shared<Memory>(std::move(memory)));
}

void Memories::letGo(uint32_t buffer, const void* holder) {
  if (holders_.erase({buffer, addressOf(holder)}) == 0) return;
  const auto next = holders_.lower_bound({buffer, 0});
  if (next == holders_.end() || next->first != buffer) journal_.released(buffer);
}

void Memories::addShared(const void* pointer, const Memory& memory) {
  holders_.emplace(memory.buffer, addressOf(pointer));
  shared_.insert_or_assign(addressOf(pointer), memory);
}

void Memories::removeShared(const void* pointer) {
  if (const auto entry = shared_.extract(addressOf(pointer))) letGo(entry.mapped().buffer, pointer);
}

std::optional<Memory> Memories::findShared(const void* pointer) const {
  const auto* allocation = rangeAround(shared_, pointer);
  if (allocation == nullptr) return std::nullopt;
  Memory rest = allocation->second;
  rest.offset = addressOf(pointer) - allocation->first;
  rest.bytes -= rest.offset;
  return rest;
}

std::optional<std::pair<const void*, Memory>> Memories::sharedOf(uint32_t buffer) const {
  for (const auto& [address, memory] : shared_) {
    if (memory.buffer == buffer) return std::pair(reinterpret_cast<const void*>(address), memory);
  }
  return std::nullopt;
}

CommandType Memories::typeOfCopy(const void* to, const void* from) const {
  const auto isOnDevice = [&](const void* pointer) {
    const auto memory = findShared(pointer);
    return memory && !isInHostMemory(*memory);
  };
  if (isOnDevice(to) == isOnDevice(from)) return CommandType::kCopy;
  return isOnDevice(to) ? CommandType::kWrite : CommandType::kRead;
}

std::shared_ptr<const Memory> Memories::objectFor(Shape& shape, cl_mem handle) const {
  auto known = objects.find(handle);
  shape.usesUnknownMemory |= !known;
  return known;
}

void Memories::touch(Shape& shape, Use use, cl_mem memory, size_t offset, size_t bytes) const {
  shape.bytes = bytes;
  if (const auto known = objectFor(shape, memory)) known->touch(shape, use, offset, bytes);
}

void Memories::touch(Shape& shape, Use use, cl_mem memory, const Box& box) const {
  const auto known = objectFor(shape, memory);
  if (!known) return;
  shape.bytes = known->pixelBytes == 0
                    ? touchBox(shape, *known, use, box, 1)
                    : touchBox(shape, *known, use,
                               {box.origin, box.region, known->rowPitch, known->slicePitch},
                               known->pixelBytes);
}

void Memories::touchPointer(Shape& shape, Use use, const void* pointer, size_t bytes) const {
  shape.bytes = bytes;
  findShared(pointer).value_or(hostSide(pointer)).touch(shape, use, 0, bytes);
}

void Memories::copyPointers(Shape& shape, const void* to, const void* from, size_t bytes) const {
  touchPointer(shape, Use::kRead, from, bytes);
  touchPointer(shape, Use::kWrite, to, bytes);
  const CommandType type = typeOfCopy(to, from);
  if (type == CommandType::kCopy) return;
  shape.hostMemory = kindOfHost(type == CommandType::kWrite ? from : to);
}

uint64_t Memories::assume(Shape& shape, Use use, std::span<const cl_mem> memories) const {
  uint64_t bytes = 0;
  for (cl_mem memory : memories) {
    if (const auto known = objectFor(shape, memory)) {
      known->assume(shape, use);
      bytes += known->bytes;
    }
  }
  return bytes;
}

HostMemory Memories::kindOfHost(const void* pointer) const {
  const auto* mapping = rangeAround(mappings_, pointer);
  const auto shared = findShared(pointer);
  const bool isPinned =
      (mapping != nullptr && mapping->second.isPinned) || (shared && isInHostMemory(*shared));
  return isPinned ? HostMemory::kPinned : HostMemory::kPageable;
}

Memory Memories::hostSide(const void* pointer) const {
  // What is mapped belongs to the host for now, and a transfer may use it as such.
  const auto shared = findShared(pointer);
  if (shared && rangeAround(mappings_, pointer) == nullptr) return *shared;
  return {.buffer = kHostBuffer, .offset = addressOf(pointer)};
}

void Memories::touchHost(Shape& shape, Use use, const void* pointer, size_t bytes) const {
  shape.hostMemory = kindOfHost(pointer);
  hostSide(pointer).touch(shape, use, 0, bytes);
}

void Memories::touchHost(Shape& shape, Use use, const void* pointer, const Box& box) const {
  shape.hostMemory = kindOfHost(pointer);
  touchBox(shape, hostSide(pointer), use, box, 1);
}

void Memories::touchHost(Shape& shape, Use use, const void* pointer, cl_mem image, Box box) const {
  static constexpr std::array<size_t, 3> kCorner{};
  shape.hostMemory = kindOfHost(pointer);
  const auto known = objects.find(image);
  if (!known) return;
  box.origin = kCorner.data();
  // The rows of an array of one-dimensional images are its slices.
  if (known->isRowArray && box.slicePitch != 0) box.rowPitch = box.slicePitch;
  touchBox(shape, hostSide(pointer), use, box, known->pixelBytes);
}

void Memories::addMapping(cl_mem memory, const void* pointer, cl_map_flags flags,
                          const Shape& map) {
  const auto known = objects.find(memory);
  Mapping mapping{.memory = memory,
                  .bytes = map.bytes.value_or(0),
                  .isPinned = known && isInHostMemory(*known),
                  .access = map.mapAccess,
                  .writtenBack = map.accesses};
  for (Access& access : mapping.writtenBack) {
    access.writes = accessOfMap(flags) == MapAccess::kWrite;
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
  unmap.mapAccess = mapping->second.access;
  unmap.accesses = mapping->second.writtenBack;
  mappings_.erase(mapping);
  mappedAt_.erase(findIn(mappedAt_, memory, [&](uintptr_t each) { return each == address; }));
}

void Memories::releaseObject(cl_mem memory) {
  const auto known = objects.find(memory);
  if (!objects.release(memory)) return;
  letGo(known->buffer, memory);
  // Programs often release a pinned buffer without unmapping it.
  Shape unused;
  for (auto left = mappedAt_.find(memory); left != mappedAt_.end(); left = mappedAt_.find(memory)) {
    endMapping(unused, memory, reinterpret_cast<const void*>(left->second));
  }
}

}  // namespace clscope::recorder
