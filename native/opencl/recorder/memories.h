#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "driver.h"
#include "handle-table.h"
#include "shared/recorder/journal.h"
#include "shared/recorder/shape.h"

namespace clscope::recorder {

inline uintptr_t addressOf(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

enum class Use : uint8_t { kRead, kWrite, kReadWrite };

// A memory object or a shared allocation, as bytes of the buffer in the trace that holds it: its
// own, or its parent's. An image of its own counts as its pixels, row after row.
struct Memory {
  uint32_t buffer = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  cl_mem_flags flags = 0;
  uint64_t pixelBytes = 0;  // 0 unless it is an image.
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;
  // Of the buffer's first byte, where CL_MEM_USE_HOST_PTR put it in the program's memory; else 0.
  uint64_t hostAddress = 0;
  bool isRowArray = false;
  bool isUsm = false;
  std::shared_ptr<const Memory> parent;

  // Each adds accesses to the shape. An assumed one is for a command that may touch any part.
  void touch(Shape& shape, Use use, uint64_t from, uint64_t count) const;
  void assume(Shape& shape, Use use, int32_t argument = kNoArgument) const;
};

// A box of rows in a memory object. Along x it counts bytes in a buffer, and pixels in an image.
struct Box {
  const size_t* origin = nullptr;
  const size_t* region = nullptr;
  size_t rowPitch = 0;
  size_t slicePitch = 0;
};

// The program's memory, and what a command's arguments mean for it. Not thread-safe.
// Arguments may be anything, since a blocking call is described before the driver has checked them.
class Memories {
 public:
  explicit Memories(Journal& journal) : journal_(journal) {}

  SharedHandleTable<cl_mem, const Memory> objects;
  void addObject(cl_mem handle, Memory memory);

  // Shared memory is what clSVMAlloc gives, and Intel's unified shared memory.
  void addShared(const void* pointer, const Memory& memory);
  void removeShared(const void* pointer);
  // From the pointer to the end of its allocation.
  [[nodiscard]] std::optional<Memory> findShared(const void* pointer) const;
  // The allocation that is this buffer of the trace.
  [[nodiscard]] std::optional<std::pair<const void*, Memory>> sharedOf(uint32_t buffer) const;
  // A copy with the host's memory at just one end is an upload or a download.
  [[nodiscard]] CommandType typeOfCopy(const void* to, const void* from) const;

  // Each adds accesses to the shape, and sets its bytes.
  void touch(Shape& shape, Use use, cl_mem memory, size_t offset, size_t bytes) const;
  void touch(Shape& shape, Use use, cl_mem memory, const Box& box) const;
  void touchPointer(Shape& shape, Use use, const void* pointer, size_t bytes) const;
  void copyPointers(Shape& shape, const void* to, const void* from, size_t bytes) const;

  // Adds assumed accesses to the whole of each object, and returns their total size.
  uint64_t assume(Shape& shape, Use use, std::span<const cl_mem> memories) const;

  // The host's side of a transfer: so many bytes, a box of bytes, or a box of an image's pixels.
  void touchHost(Shape& shape, Use use, const void* pointer, size_t bytes) const;
  void touchHost(Shape& shape, Use use, const void* pointer, const Box& box) const;
  void touchHost(Shape& shape, Use use, const void* pointer, cl_mem image, Box box) const;

  // `map` is the shape of the command that mapped it. An SVM mapping has no `memory`.
  void addMapping(cl_mem memory, const void* pointer, cl_map_flags flags, const Shape& map);
  void endMapping(Shape& unmap, cl_mem memory, const void* pointer);
  void releaseObject(cl_mem memory);

 private:
  struct Mapping {
    cl_mem memory = nullptr;
    uint64_t bytes = 0;
    bool isPinned = false;
    MapAccess access = MapAccess::kNone;
    std::vector<Access> writtenBack;
  };

  [[nodiscard]] std::shared_ptr<const Memory> objectFor(Shape& shape, cl_mem handle) const;
  [[nodiscard]] HostMemory kindOfHost(const void* pointer) const;
  [[nodiscard]] Memory hostSide(const void* pointer) const;
  void letGo(uint32_t buffer, const void* holder);

  Journal& journal_;
  // A buffer lives until the program has released it, and its sub-buffers and images too.
  std::set<std::pair<uint32_t, uintptr_t>> holders_;
  std::map<uintptr_t, Memory> shared_;
  std::multimap<uintptr_t, Mapping> mappings_;
  std::multimap<cl_mem, uintptr_t> mappedAt_;
};

// What a map itself does; the host's writes count when they are unmapped.
inline Use useOfMap(cl_map_flags flags) {
  return (flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0 ? Use::kWrite : Use::kRead;
}

inline MapAccess accessOfMap(cl_map_flags flags) {
  if ((flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)) != 0) return MapAccess::kWrite;
  return MapAccess::kRead;
}

inline Use useOfMigration(cl_mem_migration_flags flags) {
  return (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0 ? Use::kWrite : Use::kRead;
}

}  // namespace clscope::recorder
