#include "opencl/addon/plan.h"

#include <utility>

namespace clscope {

Plan::Plan(std::shared_ptr<Context> context, HostMemory hostMemory)
    : context_(std::move(context)), hostMemory_(hostMemory) {}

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

Memory& Plan::useMemory(const std::shared_ptr<Memory>& memory, Use use) {
  Changes& changes = memories_[memory];
  changes.device |= use == Use::kChangesDevice;
  changes.host |= use == Use::kChangesHost;
  return *memory;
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

void Plan::addCommand(uint32_t operation, uint32_t queue, AfterEnqueue then, const uint32_t* waits,
                      uint32_t waitCount) {
  const bool isUserEvent = operations_.at(operation).userEvent.has_value();
  if (!isUserEvent && queue >= queues_.size()) throw std::out_of_range("no such queue in the plan");
  const auto index = static_cast<uint32_t>(commands_.size());
  for (uint32_t i = 0; i < waitCount; i++) {
    commands_.at(waits[i]).lastWaiter = index;
    waits_.push_back(waits[i]);
  }
  commands_.push_back(
      {operation, queue, isUserEvent ? AfterEnqueue::kNothing : then, waitCount, index});
}

void Plan::addHostAction(HostAction action) {
  for (const uint32_t awaited : action.waitsFor) {
    if (awaited >= action.after) throw std::out_of_range("the host waits for a later command");
    commands_.at(awaited).isAwaitedByHost = true;
  }
  hostActions_.push_back(std::move(action));
}

void Plan::prepareMemories(bool restore) {
  // Two passes, since sub-buffers of one parent would otherwise restore it again and again.
  if (restore) {
    for (const auto& entry : memories_) entry.first->restore(hostMemory_);
  }
  for (const auto& [memory, changes] : memories_) {
    memory->noteRun(hostMemory_, changes.device, changes.host);
  }
}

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
