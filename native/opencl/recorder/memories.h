#pragma once

#include <map>
#include <vector>

#include "driver.h"
#include "handle-table.h"
#include "shape.h"

namespace clscope::recorder {

enum class Use : uint8_t { kRead, kWrite, kReadWrite };

// A memory object or an SVM allocation, as bytes of the buffer in the trace that holds it: its own,
// or its parent's. An image counts as its pixels, row after row.
struct Memory {
  uint32_t buffer = 0;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  cl_mem_flags flags = 0;
  uint64_t pixelBytes = 0;  // 0 unless it is an image.
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;

  [[nodiscard]] Access access(Use use, uint64_t from, uint64_t count) const;
  // For a command that may touch any part of it.
  [[nodiscard]] Access assumedAccess(Use use) const;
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
  HandleTable<cl_mem, Memory> objects;

  void addSvm(const void* pointer, const Memory& memory);
  void removeSvm(const void* pointer);
  // From the pointer to the end of its allocation.
  [[nodiscard]] std::optional<Memory> findSvm(const void* pointer) const;

  // Each adds accesses to the shape, and sets its bytes.
  void touch(Shape& shape, Use use, cl_mem memory, size_t offset, size_t bytes);
  void touch(Shape& shape, Use use, cl_mem memory, const Box& box);
  void touchSvm(Shape& shape, Use use, const void* pointer, size_t bytes) const;

  // Adds assumed accesses to the whole of each object, and returns their total size.
  uint64_t assume(Shape& shape, Use use, std::span<const cl_mem> memories);

  // The host's side of a transfer.
  void useHost(Shape& shape, const void* pointer) const;

  // `map` is the shape of the command that mapped it. An SVM mapping has no `memory`.
  void addMapping(cl_mem memory, const void* pointer, cl_map_flags flags, const Shape& map);
  void endMapping(Shape& unmap, cl_mem memory, const void* pointer);
  void releaseObject(cl_mem memory);

 private:
  struct Mapping {
    cl_mem memory = nullptr;
    uint64_t bytes = 0;
    bool isPinned = false;
    std::vector<Access> writtenBack;
  };

  std::map<uintptr_t, Memory> svm_;
  std::multimap<uintptr_t, Mapping> mappings_;
  std::multimap<cl_mem, uintptr_t> mappedAt_;
};

// What a map itself does; the host's writes count when they are unmapped.
inline Use useOfMap(cl_map_flags flags) {
  return (flags & CL_MAP_WRITE_INVALIDATE_REGION) != 0 ? Use::kWrite : Use::kRead;
}

inline Use useOfMigration(cl_mem_migration_flags flags) {
  return (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) != 0 ? Use::kWrite : Use::kRead;
}

}  // namespace clscope::recorder
