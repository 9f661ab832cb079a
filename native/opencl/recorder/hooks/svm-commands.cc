#include "enqueue.h"

namespace clscope::recorder {
namespace {

using FreeCallback = void(CL_CALLBACK*)(cl_command_queue, cl_uint, void**, void*);

// A copy with the host's memory at one end is an upload or a download.
CommandType typeOfCopy(const void* to, const void* from) {
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  const bool toSvm = recorder.memories.findSvm(to).has_value();
  if (toSvm == recorder.memories.findSvm(from).has_value()) return CommandType::kCopy;
  return toSvm ? CommandType::kWrite : CommandType::kRead;
}

cl_int copy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t bytes,
            cl_uint waitCount, const cl_event* waits, cl_event* event) {
  const CommandType type = typeOfCopy(to, from);
  return recordEnqueue(
      {"clEnqueueSVMMemcpy", type, queue, waitCount, waits, event, blocking},
      [&](cl_event* out) {
        return driver.clEnqueueSVMMemcpy(queue, blocking, to, from, bytes, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touchSvm(shape, Use::kRead, from, bytes);
        recorder.memories.touchSvm(shape, Use::kWrite, to, bytes);
        if (type == CommandType::kWrite) recorder.memories.useHost(shape, from);
        if (type == CommandType::kRead) recorder.memories.useHost(shape, to);
      });
}

cl_int fill(cl_command_queue queue, void* pointer, const void* pattern, size_t patternBytes,
            size_t bytes, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueSVMMemFill", CommandType::kFill, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueSVMMemFill(queue, pointer, pattern, patternBytes, bytes, waitCount,
                                          waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touchSvm(shape, Use::kWrite, pointer, bytes);
      });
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
        recorder.memories.touchSvm(shape, useOfMap(flags), pointer, bytes);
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
        uint64_t total = 0;
        for (cl_uint i = 0; i < count; ++i) {
          auto part = recorder.memories.findSvm(pointers[i]);
          if (!part) continue;
          if (sizes != nullptr && sizes[i] > 0) part->bytes = sizes[i];
          shape.accesses.push_back(part->assumedAccess(useOfMigration(flags)));
          total += part->bytes;
        }
        shape.bytes = total;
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
          if (const auto memory = recorder.memories.findSvm(pointer)) {
            shape.accesses.push_back(memory->assumedAccess(Use::kWrite));
          }
          if (callback == nullptr) recorder.memories.removeSvm(pointer);
        }
      });
}

}  // namespace

void hookSvmCommands(OpenClApi& table) {
  install(table.clEnqueueSVMMemcpy, copy);
  install(table.clEnqueueSVMMemFill, fill);
  install(table.clEnqueueSVMMap, map);
  install(table.clEnqueueSVMUnmap, unmap);
  install(table.clEnqueueSVMMigrateMem, migrate);
  install(table.clEnqueueSVMFree, release);
}

}  // namespace clscope::recorder
