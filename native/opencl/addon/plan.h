#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "opencl/addon/operations.h"
#include "opencl/addon/program.h"

namespace clscope {

enum class AfterEnqueue : uint8_t { kNothing, kFlush, kFinish };

struct Command {
  uint32_t operation;
  // Unused for a user event.
  uint32_t queue;
  AfterEnqueue then;
  // Its wait list is that many entries of the plan's `waits`, after those of earlier commands.
  uint32_t waitCount;
  // The last command that waits for this one, or else this one.
  uint32_t lastWaiter;
  bool isAwaitedByHost = false;
};

// Once `after` commands are enqueued, the host waits for some of them, and then is busy.
struct HostAction {
  uint32_t after;
  std::vector<uint32_t> waitsFor;
  int64_t busyNs;
};

struct Queue {
  Owned<cl_command_queue> handle;
  // What the driver granted.
  bool outOfOrder;
};

// Commands with all that they need made beforehand, so that running them is only driver calls.
class Plan {
 public:
  enum class Use { kReads, kChangesDevice, kChangesHost };

  Plan(std::shared_ptr<Context> context, HostMemory hostMemory);

  void addQueue(size_t device, bool outOfOrder);
  // Lets kernels on that device enqueue kernels.
  cl_command_queue useOnDeviceQueue(size_t device);
  Memory& useMemory(const std::shared_ptr<Memory>& memory, Use use);
  Kernel& useKernel(const std::shared_ptr<Program>& program, const std::string& name);
  cl_sampler useSampler(bool normalized, cl_addressing_mode addressing, cl_filter_mode filter);
  Mappings& mappingsOf(const Place& place);
  void addOperation(Operation operation);
  void addCommand(uint32_t operation, uint32_t queue, AfterEnqueue then, const uint32_t* waits,
                  uint32_t waitCount);
  // In order, and after the commands.
  void addHostAction(HostAction action);

  // Called before and after each run of the commands.
  void prepareMemories(bool restore);
  void unmapLeftovers();

  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] HostMemory hostMemory() const { return hostMemory_; }
  [[nodiscard]] bool enqueuesOnDevice() const { return enqueuesOnDevice_; }
  [[nodiscard]] const std::vector<Queue>& queues() const { return queues_; }
  [[nodiscard]] const std::vector<Operation>& operations() const { return operations_; }
  [[nodiscard]] const std::vector<Command>& commands() const { return commands_; }
  [[nodiscard]] const std::vector<uint32_t>& waits() const { return waits_; }
  [[nodiscard]] const std::vector<HostAction>& hostActions() const { return hostActions_; }

 private:
  struct Changes {
    bool device = false;
    bool host = false;
  };

  std::shared_ptr<Context> context_;
  HostMemory hostMemory_;
  bool enqueuesOnDevice_ = false;
  std::map<std::shared_ptr<Memory>, Changes> memories_;
  std::map<std::tuple<bool, cl_addressing_mode, cl_filter_mode>, Owned<cl_sampler>> samplers_;
  std::map<std::pair<std::shared_ptr<Program>, std::string>, Kernel> kernels_;
  std::map<std::tuple<Memory*, size_t, size_t>, Mappings> mappings_;
  std::vector<Queue> queues_;
  std::vector<Operation> operations_;
  std::vector<Command> commands_;
  std::vector<uint32_t> waits_;
  std::vector<HostAction> hostActions_;
};

}  // namespace clscope
