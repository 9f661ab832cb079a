// OpenCL's shared virtual memory (SVM), and Intel's unified shared memory (USM), on which SYCL and
// OpenVINO rest. Both are known by their addresses.
#include "enqueue.h"
#include "extensions.h"

namespace clscope::recorder {
namespace {

using FreeCallback = void(CL_CALLBACK*)(cl_command_queue, cl_uint, void**, void*);
using UsmProperties = const cl_bitfield*;

void* noteAllocated(void* pointer, BufferKind kind, size_t bytes, cl_mem_flags flags) {
  if (pointer == nullptr) return nullptr;
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  recorder.memories.addShared(pointer, {.buffer = recorder.journal.buffer(kind, bytes, true),
                                        .bytes = bytes,
                                        .flags = flags,
                                        .isUsm = kind == BufferKind::kUsm});
  return pointer;
}

void noteFreed(const void* pointer) {
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  recorder.memories.removeShared(pointer);
}

// The two kinds copy and fill through functions of one signature.
template <const std::string_view& kName>
cl_int copyBy(decltype(OpenClApi::clEnqueueSVMMemcpy) function, cl_command_queue queue,
              cl_bool blocking, void* to, const void* from, size_t bytes, cl_uint waitCount,
              const cl_event* waits, cl_event* event) {
  Lock lock = Recorder::instance().lock();
  const CommandType type = Recorder::instance().memories.typeOfCopy(to, from);
  lock.unlock();
  return recordEnqueue(
      {kName, type, queue, waitCount, waits, event, blocking},
      [&](cl_event* out) {
        return function(queue, blocking, to, from, bytes, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.copyPointers(shape, to, from, bytes);
      });
}

template <const std::string_view& kName>
cl_int fillBy(decltype(OpenClApi::clEnqueueSVMMemFill) function, cl_command_queue queue,
              void* pointer, const void* pattern, size_t patternBytes, size_t bytes,
              cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {kName, CommandType::kFill, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return function(queue, pointer, pattern, patternBytes, bytes, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touchPointer(shape, Use::kWrite, pointer, bytes);
      });
}

// No bytes stand for all that follow the pointer.
void describeMigration(Shape& shape, const Memories& memories, const void* pointer, size_t bytes,
                       cl_mem_migration_flags flags) {
  auto part = memories.findShared(pointer);
  if (!part) return;
  if (bytes > 0) part->bytes = bytes;
  part->assume(shape, useOfMigration(flags));
  shape.bytes = shape.bytes.value_or(0) + part->bytes;
}

constexpr std::string_view kSvmCopy = "clEnqueueSVMMemcpy";
constexpr std::string_view kSvmFill = "clEnqueueSVMMemFill";
constexpr std::string_view kUsmOnHost = "clHostMemAllocINTEL";
constexpr std::string_view kUsmOnDevice = "clDeviceMemAllocINTEL";
constexpr std::string_view kUsmShared = "clSharedMemAllocINTEL";
constexpr std::string_view kUsmCopy = "clEnqueueMemcpyINTEL";
constexpr std::string_view kUsmFill = "clEnqueueMemFillINTEL";

void* allocate(cl_context context, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
  return noteAllocated(driver.clSVMAlloc(context, flags, bytes, alignment), BufferKind::kSvm, bytes,
                       flags);
}

void releaseAtOnce(cl_context context, void* pointer) {
  noteFreed(pointer);
  driver.clSVMFree(context, pointer);
}

template <typename... Arguments>
cl_int copy(Arguments... arguments) {
  return copyBy<kSvmCopy>(driver.clEnqueueSVMMemcpy, arguments...);
}

template <typename... Arguments>
cl_int fill(Arguments... arguments) {
  return fillBy<kSvmFill>(driver.clEnqueueSVMMemFill, arguments...);
}

cl_int map(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer,
           size_t bytes, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  cl_int result = CL_SUCCESS;
  recordMap(
      {"clEnqueueSVMMap", CommandType::kMap, queue, waitCount, waits, event, blocking}, nullptr,
      flags, &result,
      [&](cl_event* out, cl_int* status) {
        *status =
            driver.clEnqueueSVMMap(queue, blocking, flags, pointer, bytes, waitCount, waits, out);
        return pointer;
      },
      [&](Shape& shape, Recorder& recorder) {
        // The host and a device may use fine-grained memory together, mapped or not.
        const auto memory = recorder.memories.findShared(pointer);
        if (memory && (memory->flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) == 0) {
          shape.mapAccess = accessOfMap(flags);
        }
        recorder.memories.touchPointer(shape, useOfMap(flags), pointer, bytes);
      });
  return result;
}

cl_int unmap(cl_command_queue queue, void* pointer, cl_uint waitCount, const cl_event* waits,
             cl_event* event) {
  return recordEnqueue(
      {"clEnqueueSVMUnmap", CommandType::kUnmap, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueSVMUnmap(queue, pointer, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.endMapping(shape, nullptr, pointer);
      });
}

cl_int migrate(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
               cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waits,
               cl_event* event) {
  return recordEnqueue(
      {"clEnqueueSVMMigrateMem", CommandType::kMigrate, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueSVMMigrateMem(queue, count, pointers, sizes, flags, waitCount, waits,
                                             out);
      },
      [&](Shape& shape, Recorder& recorder) {
        for (cl_uint i = 0; i < count; ++i) {
          describeMigration(shape, recorder.memories, pointers[i], sizes != nullptr ? sizes[i] : 0,
                            flags);
        }
      });
}

cl_int release(cl_command_queue queue, cl_uint count, void** pointers, FreeCallback callback,
               void* data, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  // Copied first: a callback may free the list itself before the driver returns.
  const std::vector<void*> freed(pointers, pointers + (pointers != nullptr ? count : 0));
  return recordEnqueue(
      {"clEnqueueSVMFree", CommandType::kOther, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueSVMFree(queue, count, pointers, callback, data, waitCount, waits,
                                       out);
      },
      [&](Shape& shape, Recorder& recorder) {
        shape.name = "free SVM";
        for (const void* pointer : freed) {
          if (const auto memory = recorder.memories.findShared(pointer)) {
            memory->assume(shape, Use::kWrite);
          }
          if (callback == nullptr) recorder.memories.removeShared(pointer);
        }
      });
}

void* allocateOnHost(void* (*function)(cl_context, UsmProperties, size_t, cl_uint, cl_int*),
                     cl_context context, UsmProperties properties, size_t bytes, cl_uint alignment,
                     cl_int* error) {
  return recordAllocation(kUsmOnHost, [&] {
    return noteAllocated(function(context, properties, bytes, alignment, error), BufferKind::kUsm,
                         bytes, CL_MEM_ALLOC_HOST_PTR);
  });
}

template <const std::string_view& kName>
void* allocateForDevice(void* (*function)(cl_context, cl_device_id, UsmProperties, size_t, cl_uint,
                                          cl_int*),
                        cl_context context, cl_device_id device, UsmProperties properties,
                        size_t bytes, cl_uint alignment, cl_int* error) {
  return recordAllocation(kName, [&] {
    return noteAllocated(function(context, device, properties, bytes, alignment, error),
                         BufferKind::kUsm, bytes, 0);
  });
}

cl_int releaseUsm(cl_int (*function)(cl_context, void*), cl_context context, void* pointer) {
  noteFreed(pointer);
  return recordIfLong({.function = "clMemFreeINTEL", .kind = CallKind::kRelease},
                      [&] { return function(context, pointer); });
}

cl_int releaseUsmWhenIdle(cl_int (*function)(cl_context, void*), cl_context context,
                          void* pointer) {
  noteFreed(pointer);
  return recordLongCall({.function = "clMemBlockingFreeINTEL", .kind = CallKind::kRelease}, {},
                        [&] { return function(context, pointer); });
}

// A function that takes a range of USM, and one more value.
template <typename Pointer, typename First, typename Second>
using UsmCommand = cl_int (*)(cl_command_queue, Pointer, First, Second, cl_uint, const cl_event*,
                              cl_event*);

cl_int setUsm(UsmCommand<void*, cl_int, size_t> function, cl_command_queue queue, void* pointer,
              cl_int value, size_t bytes, cl_uint waitCount, const cl_event* waits,
              cl_event* event) {
  return recordEnqueue(
      {"clEnqueueMemsetINTEL", CommandType::kFill, queue, waitCount, waits, event},
      [&](cl_event* out) { return function(queue, pointer, value, bytes, waitCount, waits, out); },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touchPointer(shape, Use::kWrite, pointer, bytes);
      });
}

cl_int migrateUsm(UsmCommand<const void*, size_t, cl_mem_migration_flags> function,
                  cl_command_queue queue, const void* pointer, size_t bytes,
                  cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waits,
                  cl_event* event) {
  return recordEnqueue(
      {"clEnqueueMigrateMemINTEL", CommandType::kMigrate, queue, waitCount, waits, event},
      [&](cl_event* out) { return function(queue, pointer, bytes, flags, waitCount, waits, out); },
      [&](Shape& shape, Recorder& recorder) {
        describeMigration(shape, recorder.memories, pointer, bytes, flags);
      });
}

cl_int adviseUsm(UsmCommand<const void*, size_t, cl_uint> function, cl_command_queue queue,
                 const void* pointer, size_t bytes, cl_uint advice, cl_uint waitCount,
                 const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueMemAdviseINTEL", CommandType::kOther, queue, waitCount, waits, event},
      [&](cl_event* out) { return function(queue, pointer, bytes, advice, waitCount, waits, out); },
      [](Shape& shape, Recorder& /*recorder*/) { shape.name = "advice on USM"; });
}

}  // namespace

void hookSharedMemory(OpenClApi& table) {
  install(table.clSVMAlloc, allocate);
  install(table.clSVMFree, releaseAtOnce);
  install(table.clEnqueueSVMMemcpy, copy);
  install(table.clEnqueueSVMMemFill, fill);
  install(table.clEnqueueSVMMap, map);
  install(table.clEnqueueSVMUnmap, unmap);
  install(table.clEnqueueSVMMigrateMem, migrate);
  install(table.clEnqueueSVMFree, release);
}

void hookUnifiedMemory(Extensions& extensions) {
  extensions.add<allocateOnHost>(kUsmOnHost);
  extensions.add<allocateForDevice<kUsmOnDevice>>(kUsmOnDevice);
  extensions.add<allocateForDevice<kUsmShared>>(kUsmShared);
  extensions.add<releaseUsm>("clMemFreeINTEL");
  extensions.add<releaseUsmWhenIdle>("clMemBlockingFreeINTEL");
  extensions.add<copyBy<kUsmCopy>>(kUsmCopy);
  extensions.add<fillBy<kUsmFill>>(kUsmFill);
  extensions.add<setUsm>("clEnqueueMemsetINTEL");
  extensions.add<migrateUsm>("clEnqueueMigrateMemINTEL");
  extensions.add<adviseUsm>("clEnqueueMemAdviseINTEL");
}

}  // namespace clscope::recorder
