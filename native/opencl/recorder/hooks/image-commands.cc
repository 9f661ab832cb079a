#include "enqueue.h"

namespace clscope::recorder {
namespace {

cl_int readImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                 const size_t* region, size_t rowPitch, size_t slicePitch, void* host,
                 cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueReadImage", CommandType::kRead, queue, waitCount, waits, event, blocking},
      [&](cl_event* out) {
        return driver.clEnqueueReadImage(queue, image, blocking, origin, region, rowPitch,
                                         slicePitch, host, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touch(shape, Use::kRead, image, {origin, region});
        recorder.memories.touchHost(shape, Use::kWrite, host, image,
                                    {origin, region, rowPitch, slicePitch});
      });
}

cl_int writeImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t* origin,
                  const size_t* region, size_t rowPitch, size_t slicePitch, const void* host,
                  cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueWriteImage", CommandType::kWrite, queue, waitCount, waits, event, blocking},
      [&](cl_event* out) {
        return driver.clEnqueueWriteImage(queue, image, blocking, origin, region, rowPitch,
                                          slicePitch, host, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touch(shape, Use::kWrite, image, {origin, region});
        recorder.memories.touchHost(shape, Use::kRead, host, image,
                                    {origin, region, rowPitch, slicePitch});
      });
}

cl_int copyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t* fromOrigin,
                 const size_t* toOrigin, const size_t* region, cl_uint waitCount,
                 const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueCopyImage", CommandType::kCopy, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueCopyImage(queue, from, to, fromOrigin, toOrigin, region, waitCount,
                                         waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touch(shape, Use::kRead, from, {fromOrigin, region});
        recorder.memories.touch(shape, Use::kWrite, to, {toOrigin, region});
      });
}

cl_int copyToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t* origin,
                    const size_t* region, size_t offset, cl_uint waitCount, const cl_event* waits,
                    cl_event* event) {
  return recordEnqueue(
      {"clEnqueueCopyImageToBuffer", CommandType::kCopy, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueCopyImageToBuffer(queue, image, buffer, origin, region, offset,
                                                 waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touch(shape, Use::kRead, image, {origin, region});
        if (shape.bytes) recorder.memories.touch(shape, Use::kWrite, buffer, offset, *shape.bytes);
      });
}

cl_int copyFromBuffer(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                      const size_t* origin, const size_t* region, cl_uint waitCount,
                      const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueCopyBufferToImage", CommandType::kCopy, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueCopyBufferToImage(queue, buffer, image, offset, origin, region,
                                                 waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        recorder.memories.touch(shape, Use::kWrite, image, {origin, region});
        if (shape.bytes) recorder.memories.touch(shape, Use::kRead, buffer, offset, *shape.bytes);
      });
}

cl_int fillImage(cl_command_queue queue, cl_mem image, const void* colour, const size_t* origin,
                 const size_t* region, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueFillImage", CommandType::kFill, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueFillImage(queue, image, colour, origin, region, waitCount, waits,
                                         out);
      },
      [&](Shape& shape, Recorder& recorder) {
        if (colour != nullptr)
          shape.fillColour = {static_cast<const char*>(colour), sizeof(cl_int4)};
        recorder.memories.touch(shape, Use::kWrite, image, {origin, region});
      });
}

void* mapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
               const size_t* origin, const size_t* region, size_t* rowPitch, size_t* slicePitch,
               cl_uint waitCount, const cl_event* waits, cl_event* event, cl_int* error) {
  return recordMap(
      {"clEnqueueMapImage", CommandType::kMap, queue, waitCount, waits, event, blocking}, image,
      flags, error,
      [&](cl_event* out, cl_int* status) {
        return driver.clEnqueueMapImage(queue, image, blocking, flags, origin, region, rowPitch,
                                        slicePitch, waitCount, waits, out, status);
      },
      [&](Shape& shape, Recorder& recorder) {
        shape.mapAccess = accessOfMap(flags);
        recorder.memories.touch(shape, useOfMap(flags), image, {origin, region});
      });
}

}  // namespace

void hookImageCommands(OpenClApi& table) {
  install(table.clEnqueueReadImage, readImage);
  install(table.clEnqueueWriteImage, writeImage);
  install(table.clEnqueueCopyImage, copyImage);
  install(table.clEnqueueCopyImageToBuffer, copyToBuffer);
  install(table.clEnqueueCopyBufferToImage, copyFromBuffer);
  install(table.clEnqueueFillImage, fillImage);
  install(table.clEnqueueMapImage, mapImage);
}

}  // namespace clscope::recorder
