#include <vector>

#include "hooks.h"

namespace clscope::recorder {
namespace {

constexpr HostTime kNoticeableNs = 20'000;

// What the program asked for, where the recorder saw the queue being made.
struct Asked {
  cl_command_queue_properties flags = 0;
  std::vector<cl_queue_properties> list;
};

Device describeDevice(Recorder& recorder, cl_device_id handle) {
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

std::shared_ptr<Queue> describeQueue(cl_command_queue handle, const std::optional<Asked>& asked) {
  const auto query = driver.clGetCommandQueueInfo;
  auto* const deviceHandle = info<cl_device_id>(query, handle, CL_QUEUE_DEVICE);
  if (deviceHandle == nullptr) return nullptr;
  const auto granted = info<cl_command_queue_properties>(query, handle, CL_QUEUE_PROPERTIES);
  const auto askedFlags = asked ? asked->flags : granted;
  Recorder& recorder = Recorder::instance();
  const Device device = describeDevice(recorder, deviceHandle);

  auto queue = std::make_shared<Queue>();
  queue->outOfOrder = (granted & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  queue->stamps = device.runsChildKernels ? Stamps::kUntilComplete : Stamps::kUntilEnd;
  queue->profilingAdded = (granted & ~askedFlags & CL_QUEUE_PROFILING_ENABLE) != 0;
  if (asked) queue->askedProperties = asked->list;

  const Lock lock = recorder.lock();
  const auto* describedMeanwhile = recorder.queues.find(handle);
  if (!asked && describedMeanwhile != nullptr) return *describedMeanwhile;
  queue->id = recorder.journal.queue(device.id, queue->outOfOrder,
                                     (askedFlags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0);
  if ((granted & CL_QUEUE_PROFILING_ENABLE) == 0) recorder.journal.notice(Notice::kUnprofiledQueue);
  return recorder.queues.add(handle, queue);
}

std::shared_ptr<Queue> knownQueue(cl_command_queue handle) {
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  const auto* queue = recorder.queues.find(handle);
  return queue != nullptr ? *queue : nullptr;
}

cl_command_queue createQueue(cl_context context, cl_device_id device,
                             cl_command_queue_properties flags, cl_int* error) {
  auto* queue =
      driver.clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, error);
  if (queue == nullptr) queue = driver.clCreateCommandQueue(context, device, flags, error);
  if (queue != nullptr) describeQueue(queue, Asked{.flags = flags});
  return queue;
}

cl_command_queue createQueueWithProperties(cl_context context, cl_device_id device,
                                           const cl_queue_properties* properties, cl_int* error) {
  Asked asked;
  std::vector<cl_queue_properties> profiled;
  for (const auto* pair = properties; pair != nullptr && pair[0] != 0; pair += 2) {
    asked.list.insert(asked.list.end(), pair, pair + 2);
    if (pair[0] == CL_QUEUE_PROPERTIES) {
      asked.flags = pair[1];
    } else {
      profiled.insert(profiled.end(), pair, pair + 2);
    }
  }
  if (properties != nullptr) asked.list.push_back(0);
  profiled.insert(profiled.end(),
                  {CL_QUEUE_PROPERTIES, asked.flags | CL_QUEUE_PROFILING_ENABLE, 0});

  const auto create = driver.clCreateCommandQueueWithProperties;
  // The host cannot enqueue on a device's own queue.
  if ((asked.flags & CL_QUEUE_ON_DEVICE) != 0) return create(context, device, properties, error);
  auto* queue = create(context, device, profiled.data(), error);
  if (queue == nullptr) queue = create(context, device, properties, error);
  if (queue != nullptr) describeQueue(queue, asked);
  return queue;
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
      return answer(list.data(), list.size() * sizeof(list[0]), room, value, sizeOut);
    }
  }
  const cl_int status = query(handle, name, room, value, sizeOut);
  if (queue && queue->profilingAdded && name == CL_QUEUE_PROPERTIES && status == CL_SUCCESS &&
      value != nullptr) {
    *static_cast<cl_command_queue_properties*>(value) &= ~cl_bitfield{CL_QUEUE_PROFILING_ENABLE};
  }
  return status;
}

// An event keeps its queue and its context alive, so the recorder lets go of those that it can.
cl_int releaseQueue(cl_command_queue handle) {
  if (const auto queue = knownQueue(handle)) {
    Recorder& recorder = Recorder::instance();
    Lock lock = recorder.lock();
    recorder.queues.release(handle);
    if (recorder.queues.find(handle) == nullptr) recorder.collector.sweepQueue(lock, queue, true);
  }
  return driver.clReleaseCommandQueue(handle);
}

cl_int flush(cl_command_queue handle) {
  const auto queue = queueOf(handle);
  if (!queue) return driver.clFlush(handle);
  HostCall call{
      .function = "clFlush", .kind = CallKind::kFlush, .start = now(), .queue = queue->id};
  call.status = driver.clFlush(handle);
  call.end = now();
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  recorder.journal.call(call);
  return call.status;
}

cl_int finish(cl_command_queue handle) {
  const auto queue = queueOf(handle);
  if (!queue) return driver.clFinish(handle);
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  const CommandSpan held{queue, 0, recorder.journal.commandCount()};
  lock.unlock();
  const cl_int status =
      recordLongCall({.function = "clFinish", .kind = CallKind::kFinish, .queue = queue->id}, {},
                     [&] { return driver.clFinish(handle); });
  lock.lock();
  collectAfterWait(lock, {&held, 1});
  return status;
}

}  // namespace

std::shared_ptr<Queue> queueOf(cl_command_queue handle) {
  {
    Recorder& recorder = Recorder::instance();
    const Lock lock = recorder.lock();
    if (handle == nullptr || !recorder.journal.isOpen()) return nullptr;
    if (const auto* queue = recorder.queues.find(handle)) return *queue;
  }
  // An extension made it.
  return describeQueue(handle, std::nullopt);
}

void collectAfterWait(Lock& lock, std::span<const CommandSpan> spans) {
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
}

}  // namespace clscope::recorder
