#include <vector>

#include "extensions.h"

namespace clscope::recorder {
namespace {

constexpr HostTime kNoticeableNs = 20'000;
constexpr cl_command_queue_properties kProfiling = CL_QUEUE_PROFILING_ENABLE;
constexpr cl_command_queue_properties kOutOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

// What the program asked for, where the recorder saw the queue being made.
struct Asked {
  cl_command_queue_properties flags = 0;
  std::vector<cl_queue_properties> list;
  bool isChange = false;  // Of a queue that exists.
};

Device& describeDevice(Recorder& recorder, cl_device_id handle) {
  const auto query = driver.clGetDeviceInfo;
  auto* const platform = info<cl_platform_id>(query, handle, CL_DEVICE_PLATFORM);
  const DeviceFacts facts{
      .name = infoText(query, handle, CL_DEVICE_NAME),
      .platform = infoText(driver.clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .driver = infoText(query, handle, CL_DRIVER_VERSION),
      .type = info<cl_device_type>(query, handle, CL_DEVICE_TYPE),
      .computeUnits = info<cl_uint>(query, handle, CL_DEVICE_MAX_COMPUTE_UNITS),
      .unifiedMemory = info<cl_bool>(query, handle, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE,
  };
  const bool runsChildKernels = info<cl_uint>(query, handle, CL_DEVICE_MAX_ON_DEVICE_QUEUES) > 0;

  const Lock lock = recorder.lock();
  const auto [device, isNew] = recorder.devices.try_emplace(handle);
  if (isNew) device->second = {recorder.journal.device(facts), runsChildKernels};
  return device->second;
}

// Null for a handle that is no queue.
std::shared_ptr<Queue> describeQueue(cl_command_queue handle, const std::optional<Asked>& asked) {
  const auto query = driver.clGetCommandQueueInfo;
  auto* const deviceHandle = info<cl_device_id>(query, handle, CL_QUEUE_DEVICE);
  if (deviceHandle == nullptr) return nullptr;
  const auto granted = info<cl_command_queue_properties>(query, handle, CL_QUEUE_PROPERTIES);
  const auto askedFlags = asked ? asked->flags : granted;
  Recorder& recorder = Recorder::instance();

  auto queue = std::make_shared<Queue>();
  queue->device = &describeDevice(recorder, deviceHandle);
  queue->outOfOrder = (granted & kOutOfOrder) != 0;
  queue->stamps = queue->device->runsChildKernels ? Stamps::kUntilComplete : Stamps::kUntilEnd;
  queue->isProfiled = (granted & kProfiling) != 0;
  queue->profilingAdded = (granted & ~askedFlags & kProfiling) != 0;
  if (asked) queue->askedProperties = asked->list;

  const Lock lock = recorder.lock();
  auto known = recorder.queues.find(handle);
  if (!asked && known) return known;
  queue->id =
      recorder.journal.queue(queue->device->id, queue->outOfOrder, (askedFlags & kOutOfOrder) != 0);
  if (!queue->isProfiled) recorder.journal.notice(Notice::kUnprofiledQueue);
  if (asked && asked->isChange) {
    recorder.queues.replace(handle, queue);
    return queue;
  }
  return recorder.queues.add(handle, queue);
}

std::shared_ptr<Queue> knownQueue(cl_command_queue handle) {
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  return recorder.queues.find(handle);
}

cl_command_queue createQueue(cl_context context, cl_device_id device,
                             cl_command_queue_properties flags, cl_int* error) {
  auto* queue = driver.clCreateCommandQueue(context, device, flags | kProfiling, error);
  if (queue == nullptr) queue = driver.clCreateCommandQueue(context, device, flags, error);
  if (queue != nullptr) describeQueue(queue, Asked{.flags = flags});
  return queue;
}

cl_command_queue createQueueBy(decltype(OpenClApi::clCreateCommandQueueWithProperties) create,
                               cl_context context, cl_device_id device,
                               const cl_queue_properties* properties, cl_int* error) {
  Asked asked;
  // The list keeps its order and its mistakes, for the driver to judge.
  std::vector<cl_queue_properties> profiled;
  bool hasFlags = false;
  for (const auto* pair = properties; pair != nullptr && pair[0] != 0; pair += 2) {
    asked.list.insert(asked.list.end(), pair, pair + 2);
    profiled.insert(profiled.end(), pair, pair + 2);
    if (pair[0] != CL_QUEUE_PROPERTIES) continue;
    hasFlags = true;
    asked.flags = pair[1];
    profiled.back() |= kProfiling;
  }
  if (properties != nullptr) asked.list.push_back(0);
  if (!hasFlags) profiled.insert(profiled.end(), {CL_QUEUE_PROPERTIES, kProfiling});
  profiled.push_back(0);

  // The host cannot enqueue on a device's own queue.
  if ((asked.flags & CL_QUEUE_ON_DEVICE) != 0) return create(context, device, properties, error);
  auto* queue = create(context, device, profiled.data(), error);
  if (queue == nullptr) queue = create(context, device, properties, error);
  if (queue != nullptr) describeQueue(queue, asked);
  return queue;
}

cl_command_queue createQueueWithProperties(cl_context context, cl_device_id device,
                                           const cl_queue_properties* properties, cl_int* error) {
  return createQueueBy(driver.clCreateCommandQueueWithProperties, context, device, properties,
                       error);
}

// NVIDIA's driver forgets a list that holds only its end, and others keep it. A twin queue tells.
bool forgetsEmptyList(cl_command_queue handle) {
  const auto query = driver.clGetCommandQueueInfo;
  const cl_queue_properties end = 0;
  if (InCallback::now() || driver.clCreateCommandQueueWithProperties == nullptr) return false;
  cl_command_queue twin = driver.clCreateCommandQueueWithProperties(
      info<cl_context>(query, handle, CL_QUEUE_CONTEXT),
      info<cl_device_id>(query, handle, CL_QUEUE_DEVICE), &end, nullptr);
  if (twin == nullptr) return false;
  const bool forgets =
      infoList<cl_queue_properties>(query, twin, CL_QUEUE_PROPERTIES_ARRAY).empty();
  driver.clReleaseCommandQueue(twin);
  return forgets;
}

cl_int getQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t room, void* value,
                    size_t* sizeOut) {
  const auto query = driver.clGetCommandQueueInfo;
  const auto queue = knownQueue(handle);
  if (queue && name == CL_QUEUE_PROPERTIES_ARRAY) {
    size_t size = 0;
    // A driver that refuses the question, or keeps no list, answers for itself.
    if (query(handle, name, 0, nullptr, &size) == CL_SUCCESS && size > 0) {
      const auto& list = queue->askedProperties;
      const size_t count = list.size() == 1 && forgetsEmptyList(handle) ? 0 : list.size();
      return answer(list.data(), count * sizeof(list[0]), room, value, sizeOut);
    }
  }
  const cl_int status = query(handle, name, room, value, sizeOut);
  if (queue && queue->profilingAdded && name == CL_QUEUE_PROPERTIES && status == CL_SUCCESS &&
      value != nullptr) {
    *static_cast<cl_command_queue_properties*>(value) &= ~kProfiling;
  }
  return status;
}

// An event keeps its queue and its context alive, so the recorder lets go of those that it can.
cl_int releaseQueue(cl_command_queue handle) {
  if (const auto queue = knownQueue(handle)) {
    Recorder& recorder = Recorder::instance();
    Lock lock = recorder.lock();
    if (recorder.queues.release(handle) && !InCallback::now()) {
      recorder.collector.sweepQueue(lock, queue, true);
    }
  }
  return driver.clReleaseCommandQueue(handle);
}

cl_int flush(cl_command_queue handle) {
  const auto queue = queueOf(handle);
  if (!queue) return driver.clFlush(handle);
  HostCall call{.function = "clFlush", .kind = CallKind::kFlush, .queue = queue->id};
  beginCall(call);
  call.status = driver.clFlush(handle);
  call.end = timeOfCall();
  writeCall(call);
  return call.status;
}

// For a call that returns once all that the queue holds has finished.
template <typename Call>
cl_int recordFinish(std::string_view function, const std::shared_ptr<Queue>& queue, Call passOn) {
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  CommandSpan held;
  if (!queue->pending.empty()) held = {queue, 0, queue->pending.back().id};
  lock.unlock();
  const cl_int status = recordLongCall(
      {.function = function, .kind = CallKind::kFinish, .queue = queue->id}, {}, passOn);
  lock.lock();
  collectAfterWait(lock, {&held, 1});
  return status;
}

cl_int finish(cl_command_queue handle) {
  const auto passOn = [&] { return driver.clFinish(handle); };
  const auto queue = queueOf(handle);
  return queue ? recordFinish("clFinish", queue, passOn) : passOn();
}

// OpenCL 1.0's way to change a queue. Profiling stays on, and a change of order, which waits for
// all that the queue holds, begins a new queue in the trace.
cl_int setQueueProperty(cl_command_queue handle, cl_command_queue_properties flags, cl_bool enable,
                        cl_command_queue_properties* before) {
  const auto queue = queueOf(handle);
  const bool enables = enable != CL_FALSE;
  const auto passed = queue && queue->isProfiled && !enables ? flags & ~kProfiling : flags;
  const auto passOn = [&] {
    return driver.clSetCommandQueueProperty(handle, passed, enable, before);
  };
  if (!queue) return passOn();
  const bool reorders = (flags & kOutOfOrder) != 0 && enables != queue->outOfOrder;
  const cl_int status =
      reorders ? recordFinish("clSetCommandQueueProperty", queue, passOn) : passOn();
  if (status != CL_SUCCESS) return status;

  Lock lock = Recorder::instance().lock();
  if (before != nullptr && queue->profilingAdded) *before &= ~kProfiling;
  if ((flags & kProfiling) != 0) queue->profilingAdded = queue->isProfiled && !enables;
  const Asked asked{.flags = (queue->profilingAdded ? 0 : kProfiling) | (enables ? kOutOfOrder : 0),
                    .list = queue->askedProperties,
                    .isChange = true};
  lock.unlock();
  if (reorders) describeQueue(handle, asked);
  return status;
}

}  // namespace

std::shared_ptr<Queue> queueOf(cl_command_queue handle) {
  {
    Recorder& recorder = Recorder::instance();
    const Lock lock = recorder.lock();
    if (handle == nullptr || !recorder.journal.isOpen()) return nullptr;
    if (auto queue = recorder.queues.find(handle)) return queue;
  }
  // An extension made it.
  return describeQueue(handle, std::nullopt);
}

void collectAfterWait(Lock& lock, std::span<const CommandSpan> spans) {
  // The sweeper will find them.
  if (InCallback::now()) return;
  Recorder& recorder = Recorder::instance();
  HostCall call{.function = "clscope reads events", .start = now()};
  for (const CommandSpan& span : spans) recorder.collector.collect(lock, span);
  call.end = now();
  if (call.end - call.start > kNoticeableNs) recorder.journal.call(call);
}

void hookQueues(OpenClApi& table) {
  install(table.clCreateCommandQueue, createQueue);
  install(table.clCreateCommandQueueWithProperties, createQueueWithProperties);
  install(table.clGetCommandQueueInfo, getQueueInfo);
  install(table.clRetainCommandQueue,
          retainIn<&OpenClApi::clRetainCommandQueue, &Recorder::queues>);
  install(table.clReleaseCommandQueue, releaseQueue);
  install(table.clFlush, flush);
  install(table.clFinish, finish);
  install(table.clSetCommandQueueProperty, setQueueProperty);
}

void hookQueueExtensions(Extensions& extensions) {
  extensions.add<createQueueBy>("clCreateCommandQueueWithPropertiesKHR");
}

}  // namespace clscope::recorder
