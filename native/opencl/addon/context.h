#pragma once

#include <vector>

#include "opencl/addon/driver.h"
#include "shared/addon/held.h"

namespace clscope {

class Context : public Held {
 public:
  explicit Context(std::vector<cl_device_id> devices);

  [[nodiscard]] cl_context handle() const { return context_.get(); }
  [[nodiscard]] const std::vector<cl_device_id>& devices() const { return devices_; }
  // For setting memory up and reading it back, outside any plan.
  [[nodiscard]] cl_command_queue serviceQueue() const { return serviceQueue_.get(); }

  [[nodiscard]] Owned<cl_command_queue> createQueue(size_t device, bool outOfOrder) const;
  // The default queue of kernels that enqueue kernels, made on first use.
  cl_command_queue onDeviceQueue(size_t device);

 private:
  std::vector<cl_device_id> devices_;
  Owned<cl_context> context_;
  Owned<cl_command_queue> serviceQueue_;
  std::vector<Owned<cl_command_queue>> onDeviceQueues_;
};

}  // namespace clscope
