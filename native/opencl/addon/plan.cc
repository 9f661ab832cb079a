#include "opencl/addon/plan.h"

#include <utility>

namespace clscope {

Plan::Plan(std::shared_ptr<Context> context, HostMemory hostMemory)
    : Schedule(hostMemory), context_(std::move(context)) {}

void Plan::addQueue(size_t device, bool outOfOrder) {
  Owned<cl_command_queue> queue = context_->createQueue(device, outOfOrder);
  const auto granted = queryValue<cl_command_queue_properties>(cl().clGetCommandQueueInfo,
                                                               queue.get(), CL_QUEUE_PROPERTIES);
  queues_.push_back({std::move(queue), (granted & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0});
}

cl_command_queue Plan::useOnDeviceQueue(size_t device) {
  enqueuesOnDevice_ = true;
  return context_->onDeviceQueue(device);
}

Kernel& Plan::useKernel(const std::shared_ptr<Program>& program, const std::string& name) {
  const auto known = kernels_.find({program, name});
  if (known != kernels_.end()) return known->second;
  return kernels_.try_emplace({program, name}, program->createKernel(name)).first->second;
}

cl_sampler Plan::useSampler(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
  Owned<cl_sampler>& sampler = samplers_[{normalized, addressing, filter}];
  if (!sampler) {
    sampler = CL_CREATE(clCreateSampler, context_->handle(), normalized, addressing, filter);
  }
  return sampler.get();
}

Mappings& Plan::mappingsOf(const Place& place) {
  return mappings_[{place.memory, place.offset, place.bytes}];
}

void Plan::addOperation(Operation operation) { operations_.push_back(std::move(operation)); }

void Plan::unmapLeftovers() {
  for (auto& [place, mappings] : mappings_) {
    for (const Mapping& mapping : std::exchange(mappings.open, {})) {
      CL_CALL(clEnqueueUnmapMemObject, context_->serviceQueue(), mappings.memory, mapping.pointer,
              0, nullptr, nullptr);
      CL_CALL(clFinish, context_->serviceQueue());
    }
  }
}

}  // namespace clscope
