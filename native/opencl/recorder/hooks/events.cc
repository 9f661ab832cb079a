// Every way in which a program learns that a command has finished counts as a wait for it.
#include <memory>
#include <utility>
#include <vector>

#include "hooks.h"
#include "shared/recorder/part.h"

namespace clscope::recorder {
namespace {

using EventCallback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

struct Callback {
  EventCallback function;
  void* data;
  // The program may have released the event by the time of the call.
  std::optional<ProgramEvent> event;
  bool awaitsEnd;
};

void noteWait(HostCall call, CommandId command) {
  call.kind = CallKind::kWait;
  Recorder::instance().journal.call(call, {&command, 1});
}

// Only the first answer is written: a program may ask millions of times.
void notePoll(std::string_view function, HostTime start, cl_event handle) {
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  ProgramEvent* event = recorder.events.find(handle);
  if (event == nullptr || event->seenFinished) return;
  const CommandSpan span = event->span();
  lock.unlock();
  HostCall call{.function = function, .start = start, .end = timeOfCall()};
  if (settings().takesStacks) call.stack = takeStack(!InCallback::now()).number;
  lock.lock();
  noteWait(call, span.last);
  collectAfterWait(lock, {&span, 1});
  // Set last, so that no other thread goes on before the command has been written.
  event = recorder.events.find(handle);
  if (event != nullptr) event->seenFinished = true;
}

cl_int waitForEvents(cl_uint count, const cl_event* handles) {
  const WaitList waits = waitListOf(count, handles);
  const cl_int status =
      recordLongCall({.function = "clWaitForEvents", .kind = CallKind::kWait}, waits,
                     [&] { return driver.clWaitForEvents(count, handles); });
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  std::vector<CommandSpan> spans;
  for (cl_event handle : waits) {
    if (const ProgramEvent* event = recorder.events.find(handle)) spans.push_back(event->span());
  }
  collectAfterWait(lock, spans);
  for (cl_event handle : waits) {
    ProgramEvent* event = recorder.events.find(handle);
    if (event != nullptr && status == CL_SUCCESS) event->seenFinished = true;
  }
  return status;
}

cl_int getEventInfo(cl_event event, cl_event_info name, size_t room, void* value, size_t* sizeOut) {
  if (name != CL_EVENT_COMMAND_EXECUTION_STATUS || value == nullptr) {
    return driver.clGetEventInfo(event, name, room, value, sizeOut);
  }
  const HostTime start = now();
  const cl_int status = driver.clGetEventInfo(event, name, room, value, sizeOut);
  if (status == CL_SUCCESS && *static_cast<cl_int*>(value) <= CL_COMPLETE) {
    notePoll("clGetEventInfo", start, event);
  }
  return status;
}

// The standard has a driver refuse times on a queue without profiling, but not every driver does.
bool refusesTimesUnasked(cl_event event) {
  auto* const owner = info<cl_command_queue>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
  cl_command_queue queue = driver.clCreateCommandQueue(
      info<cl_context>(driver.clGetCommandQueueInfo, owner, CL_QUEUE_CONTEXT),
      info<cl_device_id>(driver.clGetCommandQueueInfo, owner, CL_QUEUE_DEVICE), 0, nullptr);
  if (queue == nullptr) return true;
  cl_event marker = nullptr;
  bool refuses = true;
  if (driver.clEnqueueMarker(queue, &marker) == CL_SUCCESS) {
    cl_ulong time = 0;
    refuses = driver.clGetEventProfilingInfo(marker, CL_PROFILING_COMMAND_END, sizeof(time), &time,
                                             nullptr) != CL_SUCCESS;
    driver.clReleaseEvent(marker);
  }
  driver.clReleaseCommandQueue(queue);
  return refuses;
}

bool hidesTimes(Lock& lock, Device& device, cl_event event) {
  if (!device.hidesTimes.has_value() && !InCallback::now()) {
    lock.unlock();
    const bool refuses = refusesTimesUnasked(event);
    lock.lock();
    device.hidesTimes = refuses;
  }
  return device.hidesTimes.value_or(true);
}

// The event whose callback is running on this thread.
thread_local std::pair<cl_event, const ProgramEvent*> calledFor;

// For an event that an extension made, or that the program has released, its queue must tell.
ProgramEvent eventBehind(Lock& lock, cl_event handle) {
  Recorder& recorder = Recorder::instance();
  if (const ProgramEvent* known = recorder.events.find(handle)) return *known;
  ProgramEvent event{.seenFinished = true};
  if (handle == calledFor.first && calledFor.second != nullptr) {
    event.queue = calledFor.second->queue;
  } else if (!InCallback::now()) {
    lock.unlock();
    auto* const owner =
        info<cl_command_queue>(driver.clGetEventInfo, handle, CL_EVENT_COMMAND_QUEUE);
    lock.lock();
    event.queue = recorder.queues.find(owner);
  }
  event.timesUnasked = event.queue && event.queue->profilingAdded;
  return event;
}

cl_int getEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t room, void* value,
                             size_t* sizeOut) {
  Lock lock = Recorder::instance().lock();
  const ProgramEvent event = eventBehind(lock, handle);
  if (event.timesUnasked && hidesTimes(lock, *event.queue->device, handle)) {
    return CL_PROFILING_INFO_NOT_AVAILABLE;
  }
  lock.unlock();

  const bool isNews = !event.seenFinished && !InCallback::now();
  const HostTime start = isNews ? now() : 0;
  const cl_int status = driver.clGetEventProfilingInfo(handle, name, room, value, sizeOut);
  // Some drivers answer before the command has finished.
  if (isNews && status == CL_SUCCESS &&
      info<cl_int>(driver.clGetEventInfo, handle, CL_EVENT_COMMAND_EXECUTION_STATUS) <=
          CL_COMPLETE) {
    notePoll("clGetEventProfilingInfo", start, handle);
  }
  return status;
}

void CL_CALLBACK runCallback(cl_event handle, cl_int status, void* data) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(data));
  const InCallback marked;
  const auto& event = callback->event;
  if (event && callback->awaitsEnd) {
    Recorder& recorder = Recorder::instance();
    const Lock lock = recorder.lock();
    noteWait({.function = "event callback", .start = now(), .end = now()}, event->command);
    recorder.collector.announce(event->span(), std::min(status, CL_COMPLETE), now());
  }
  const auto outer = std::exchange(calledFor, {handle, event ? &*event : nullptr});
  callback->function(handle, status, callback->data);
  calledFor = outer;
}

cl_int setEventCallback(cl_event handle, cl_int when, EventCallback function, void* data) {
  if (function == nullptr) return driver.clSetEventCallback(handle, when, function, data);
  auto* callback = new Callback{function, data, std::nullopt, when == CL_COMPLETE};
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  if (const ProgramEvent* event = recorder.events.find(handle)) {
    callback->event = *event;
    // The callback may ask for times, and it is too late to find out there.
    if (event->timesUnasked) hidesTimes(lock, *event->queue->device, handle);
  }
  lock.unlock();
  const cl_int status = driver.clSetEventCallback(handle, when, runCallback, callback);
  if (status != CL_SUCCESS) delete callback;
  return status;
}

cl_event createUserEvent(cl_context context, cl_int* error) {
  HostCall call{.function = "clCreateUserEvent"};
  beginCall(call);
  cl_event event = driver.clCreateUserEvent(context, error);
  if (event != nullptr && call.start < settings().from) ++commandsBeforePart();
  if (event == nullptr || !isInPart(call.start)) return event;
  call.end = timeOfCall();
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  recorder.events.add(event,
                      {.command = recorder.journal.enqueued(call, CommandType::kUser, {}, {})});
  return event;
}

// Written first, since what waits for the event may run, or crash, before the driver returns.
cl_int setUserEventStatus(cl_event handle, cl_int status) {
  HostCall call{.function = "clSetUserEventStatus"};
  beginCall(call);
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  ProgramEvent* event = recorder.events.find(handle);
  if (event != nullptr && !event->queue && status <= CL_COMPLETE &&
      !std::exchange(event->isSet, true)) {
    recorder.journal.finished(event->command, status, call.start);
  }
  lock.unlock();
  call.status = driver.clSetUserEventStatus(handle, status);
  call.end = timeOfCall();
  writeCall(call);
  return call.status;
}

}  // namespace

void hookEvents(OpenClApi& table) {
  install(table.clWaitForEvents, waitForEvents);
  install(table.clGetEventInfo, getEventInfo);
  install(table.clGetEventProfilingInfo, getEventProfilingInfo);
  install(table.clSetEventCallback, setEventCallback);
  install(table.clCreateUserEvent, createUserEvent);
  install(table.clSetUserEventStatus, setUserEventStatus);
  install(table.clRetainEvent, retainIn<&OpenClApi::clRetainEvent, &Recorder::events>);
  install(table.clReleaseEvent, releaseIn<&OpenClApi::clReleaseEvent, &Recorder::events>);
}

}  // namespace clscope::recorder
