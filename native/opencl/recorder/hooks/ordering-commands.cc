// Markers, barriers, and the handing over of objects between OpenCL and a graphics API.
#include "enqueue.h"

namespace clscope::recorder {
namespace {

cl_int marker(cl_command_queue queue, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueMarkerWithWaitList", CommandType::kMarker, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueMarkerWithWaitList(queue, waitCount, waits, out);
      },
      describeNothing);
}

cl_int barrier(cl_command_queue queue, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return recordEnqueue(
      {"clEnqueueBarrierWithWaitList", CommandType::kBarrier, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return driver.clEnqueueBarrierWithWaitList(queue, waitCount, waits, out);
      },
      describeNothing);
}

cl_int oldMarker(cl_command_queue queue, cl_event* event) {
  // A null event is an error here, which the driver must get to report.
  return recordEnqueue(
      {"clEnqueueMarker", CommandType::kMarker, queue, 0, nullptr, event},
      [&](cl_event* /*out*/) { return driver.clEnqueueMarker(queue, event); }, describeNothing);
}

// OpenCL 1.1's two barriers give no event, so a marker just behind them gives their times.
cl_int oldBarrier(cl_command_queue queue) {
  return recordEnqueue(
      {"clEnqueueBarrier", CommandType::kBarrier, queue, 0, nullptr, nullptr},
      [&](cl_event* out) {
        const cl_int status = driver.clEnqueueBarrier(queue);
        return status != CL_SUCCESS || out == nullptr ? status : driver.clEnqueueMarker(queue, out);
      },
      describeNothing);
}

cl_int oldWait(cl_command_queue queue, cl_uint waitCount, const cl_event* waits) {
  return recordEnqueue(
      {"clEnqueueWaitForEvents", CommandType::kBarrier, queue, waitCount, waits, nullptr},
      [&](cl_event* out) {
        const cl_int status = driver.clEnqueueWaitForEvents(queue, waitCount, waits);
        return status != CL_SUCCESS || out == nullptr ? status : driver.clEnqueueMarker(queue, out);
      },
      describeNothing);
}

struct Handover {
  decltype(OpenClApi::clEnqueueAcquireGLObjects) OpenClApi::* function;
  std::string_view functionName;
  std::string_view name;
  Use use;
};

constexpr Handover kAcquireGl{&OpenClApi::clEnqueueAcquireGLObjects, "clEnqueueAcquireGLObjects",
                              "acquire from OpenGL", Use::kWrite};
constexpr Handover kReleaseGl{&OpenClApi::clEnqueueReleaseGLObjects, "clEnqueueReleaseGLObjects",
                              "release to OpenGL", Use::kRead};
constexpr Handover kAcquireEgl{&OpenClApi::clEnqueueAcquireEGLObjectsKHR,
                               "clEnqueueAcquireEGLObjectsKHR", "acquire from EGL", Use::kWrite};
constexpr Handover kReleaseEgl{&OpenClApi::clEnqueueReleaseEGLObjectsKHR,
                               "clEnqueueReleaseEGLObjectsKHR", "release to EGL", Use::kRead};

template <const Handover& kHandover>
cl_int handOver(cl_command_queue queue, cl_uint count, const cl_mem* memories, cl_uint waitCount,
                const cl_event* waits, cl_event* event) {
  // With no objects the call succeeds and does nothing, and need not make an event.
  if (count == 0) return (driver.*kHandover.function)(queue, 0, memories, waitCount, waits, event);
  return recordEnqueue(
      {kHandover.functionName, CommandType::kOther, queue, waitCount, waits, event},
      [&](cl_event* out) {
        return (driver.*kHandover.function)(queue, count, memories, waitCount, waits, out);
      },
      [&](Shape& shape, Recorder& recorder) {
        shape.name = kHandover.name;
        recorder.memories.assume(shape, kHandover.use, {memories, count});
      });
}

}  // namespace

void hookOrderingCommands(OpenClApi& table) {
  install(table.clEnqueueMarkerWithWaitList, marker);
  install(table.clEnqueueBarrierWithWaitList, barrier);
  install(table.clEnqueueMarker, oldMarker);
  install(table.clEnqueueBarrier, oldBarrier);
  install(table.clEnqueueWaitForEvents, oldWait);
  install(table.clEnqueueAcquireGLObjects, handOver<kAcquireGl>);
  install(table.clEnqueueReleaseGLObjects, handOver<kReleaseGl>);
  install(table.clEnqueueAcquireEGLObjectsKHR, handOver<kAcquireEgl>);
  install(table.clEnqueueReleaseEGLObjectsKHR, handOver<kReleaseEgl>);
}

}  // namespace clscope::recorder
