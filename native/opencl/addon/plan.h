#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "opencl/addon/operations.h"
#include "opencl/addon/program.h"
#include "shared/addon/schedule.h"

namespace clscope {

struct Queue {
  Owned<cl_command_queue> handle;
  // What the driver granted.
  bool outOfOrder;
};

// Commands with all that they need made beforehand, so that running them is only driver calls.
class Plan : public Schedule {
 public:
  Plan(std::shared_ptr<Context> context, HostMemory hostMemory);

  void addQueue(size_t device, bool outOfOrder);
  // Lets kernels on that device enqueue kernels.
  cl_command_queue useOnDeviceQueue(size_t device);
  Kernel& useKernel(const std::shared_ptr<Program>& program, const std::string& name);
  cl_sampler useSampler(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter);
  Mappings& mappingsOf(const Place& place);
  void addOperation(Operation operation);

  std::vector<double> run(const RunSettings& settings, CaptureLog& log) override;

  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] bool enqueuesOnDevice() const { return enqueuesOnDevice_; }
  [[nodiscard]] const std::vector<Queue>& queues() const { return queues_; }
  [[nodiscard]] const std::vector<Operation>& operations() const { return operations_; }

 private:
  void unmapLeftovers();

  std::shared_ptr<Context> context_;
  bool enqueuesOnDevice_ = false;
  std::map<std::tuple<bool, cl_addressing_mode, cl_filter_mode>, Owned<cl_sampler>> samplers_;
  std::map<std::pair<std::shared_ptr<Program>, std::string>, Kernel> kernels_;
  std::map<std::tuple<Memory*, size_t, size_t>, Mappings> mappings_;
  std::vector<Queue> queues_;
  std::vector<Operation> operations_;
};

}  // namespace clscope
