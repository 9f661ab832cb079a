#include "enqueue.h"

namespace clscope::recorder {
namespace {

cl_int readBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                  size_t bytes, void* host, cl_uint waitCount, const cl_event* waits,
                  cl_event* event) {
  return recordEnqueue(
      {"clEnqueueReadBuffer", CommandType::kRead, queue, waitCount, waits, event, blocking},
      [&](cl_event* out) {
        return driver.clEnqueueReadBuffer(queue, buffer, blocking, offset, bytes, host, waitCount,
                                          waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touch(shape, Use::kRead, buffer, offset, bytes);
        recorder.memories.touchHost(shape, Use::kWrite, host, bytes);
      });
}

cl_int writeBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                   size_t bytes, const void* host, cl_uint waitCount, const cl_event* waits,
                   cl_event* event) {
  return recordEnqueue(
      {"clEnqueueWriteBuffer", CommandType::kWrite, queue, waitCount, waits, event, blocking},
      [&](cl_event* out) {
        return driver.clEnqueueWriteBuffer(queue, buffer, blocking, offset, bytes, host, waitCount,
                                           waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touch(shape, Use::kWrite, buffer, offset, bytes);
        recorder.memories.touchHost(shape, Use::kRead, host, bytes);
      });
}

cl_int readRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                const size_t* hostOrigin, const size_t* region, size_t rowPitch, size_t slicePitch,
                size_t hostRowPitch, size_t hostSlicePitch, void* host, cl_uint waitCount,
                const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueReadBufferRect", CommandType::kRead, queue, waitCount, waits, event, blocking},
      [&](cl_event* out) {
        return driver.clEnqueueReadBufferRect(queue, buffer, blocking, origin, hostOrigin, region,
                                              rowPitch, slicePitch, hostRowPitch, hostSlicePitch,
                                              host, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touch(shape, Use::kRead, buffer, {origin, region, rowPitch, slicePitch});
        recorder.memories.touchHost(shape, Use::kWrite, host,
                                    {hostOrigin, region, hostRowPitch, hostSlicePitch});
      });
}

cl_int writeRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* origin,
                 const size_t* hostOrigin, const size_t* region, size_t rowPitch, size_t slicePitch,
                 size_t hostRowPitch, size_t hostSlicePitch, const void* host, cl_uint waitCount,
                 const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueWriteBufferRect", CommandType::kWrite, queue, waitCount, waits, event, blocking},
      [&](cl_event* out) {
        return driver.clEnqueueWriteBufferRect(queue, buffer, blocking, origin, hostOrigin, region,
                                               rowPitch, slicePitch, hostRowPitch, hostSlicePitch,
                                               host, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touch(shape, Use::kWrite, buffer, {origin, region, rowPitch, slicePitch});
        recorder.memories.touchHost(shape, Use::kRead, host,
                                    {hostOrigin, region, hostRowPitch, hostSlicePitch});
      });
}

cl_int copyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t fromOffset,
                  size_t toOffset, size_t bytes, cl_uint waitCount, const cl_event* waits,
                  cl_event* event) {
  return recordEnqueue(
      {"clEnqueueCopyBuffer", CommandType::kCopy, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueCopyBuffer(queue, from, to, fromOffset, toOffset, bytes, waitCount,
                                          waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touch(shape, Use::kRead, from, fromOffset, bytes);
        recorder.memories.touch(shape, Use::kWrite, to, toOffset, bytes);
      });
}

cl_int copyRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* fromOrigin,
                const size_t* toOrigin, const size_t* region, size_t fromRowPitch,
                size_t fromSlicePitch, size_t toRowPitch, size_t toSlicePitch, cl_uint waitCount,
                const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueCopyBufferRect", CommandType::kCopy, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueCopyBufferRect(queue, from, to, fromOrigin, toOrigin, region,
                                              fromRowPitch, fromSlicePitch, toRowPitch,
                                              toSlicePitch, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        Memories& memories = recorder.memories;
        memories.touch(shape, Use::kRead, from, {fromOrigin, region, fromRowPitch, fromSlicePitch});
        memories.touch(shape, Use::kWrite, to, {toOrigin, region, toRowPitch, toSlicePitch});
      });
}

cl_int fillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternBytes,
                  size_t offset, size_t bytes, cl_uint waitCount, const cl_event* waits,
                  cl_event* event) {
  return recordEnqueue(
      {"clEnqueueFillBuffer", CommandType::kFill, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueFillBuffer(queue, buffer, pattern, patternBytes, offset, bytes,
                                          waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touch(shape, Use::kWrite, buffer, offset, bytes);
      });
}

void* mapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                size_t offset, size_t bytes, cl_uint waitCount, const cl_event* waits,
                cl_event* event, cl_int* error) {
  return recordMap(
      {"clEnqueueMapBuffer", CommandType::kMap, queue, waitCount, waits, event, blocking}, buffer,
      flags, error,
      [&](cl_event* out, cl_int* status) {
        return driver.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, bytes, waitCount,
                                         waits, out, status);
      },
      [&](Shape& shape, Recorder& recorder) {
        shape.mapAccess = accessOfMap(flags);
        recorder.memories.touch(shape, useOfMap(flags), buffer, offset, bytes);
      });
}

cl_int unmap(cl_command_queue queue, cl_mem memory, void* pointer, cl_uint waitCount,
             const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueUnmapMemObject", CommandType::kUnmap, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueUnmapMemObject(queue, memory, pointer, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.endMapping(shape, memory, pointer);
      });
}

cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem* memories,
               cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waits,
               cl_event* event) {
  return recordEnqueue(
      {"clEnqueueMigrateMemObjects", CommandType::kMigrate, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueMigrateMemObjects(queue, count, memories, flags, waitCount, waits,
                                                 out);
      },
      [&](Shape& shape, Recorder& recorder) {
        shape.bytes = recorder.memories.assume(shape, useOfMigration(flags), {memories, count});
      });
}

}  // namespace

void hookBufferCommands(OpenClApi& table) {
  install(table.clEnqueueReadBuffer, readBuffer);
  install(table.clEnqueueWriteBuffer, writeBuffer);
  install(table.clEnqueueReadBufferRect, readRect);
  install(table.clEnqueueWriteBufferRect, writeRect);
  install(table.clEnqueueCopyBuffer, copyBuffer);
  install(table.clEnqueueCopyBufferRect, copyRect);
  install(table.clEnqueueFillBuffer, fillBuffer);
  install(table.clEnqueueMapBuffer, mapBuffer);
  install(table.clEnqueueUnmapMemObject, unmap);
  install(table.clEnqueueMigrateMemObjects, migrate);
}

}  // namespace clscope::recorder
