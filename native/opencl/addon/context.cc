#include "opencl/addon/context.h"

#include <array>
#include <utility>

namespace clscope {

Context::Context(std::vector<cl_device_id> devices)
    : devices_(std::move(devices)),
      context_(CL_CREATE(clCreateContext, nullptr, static_cast<cl_uint>(devices_.size()),
                         devices_.data(), nullptr, nullptr)),
      serviceQueue_(createQueue(0, false)),
      onDeviceQueues_(devices_.size()) {}

Owned<cl_command_queue> Context::createQueue(size_t device, bool outOfOrder) const {
  cl_command_queue_properties properties = CL_QUEUE_PROFILING_ENABLE;
  if (outOfOrder) properties |= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  return CL_CREATE(clCreateCommandQueue, handle(), devices_.at(device), properties);
}

cl_command_queue Context::onDeviceQueue(size_t device) {
  Owned<cl_command_queue>& queue = onDeviceQueues_.at(device);
  if (!queue) {
    const std::array<cl_queue_properties, 3> properties{
        CL_QUEUE_PROPERTIES,
        CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE |
            CL_QUEUE_PROFILING_ENABLE,
        0};
    queue = CL_CREATE(clCreateCommandQueueWithProperties, handle(), devices_[device],
                      properties.data());
  }
  return queue.get();
}

}  // namespace clscope
