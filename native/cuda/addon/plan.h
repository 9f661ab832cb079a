#pragma once

#include <set>

#include "cuda/addon/memory.h"
#include "cuda/addon/operations.h"
#include "shared/addon/schedule.h"

namespace clscope::cuda {

// Commands with all that they need made beforehand, so that running them is only driver calls.
class Plan : public Schedule {
 public:
  Plan(std::shared_ptr<Context> context, HostMemory hostMemory, size_t streamCount);
  ~Plan() override { context_->enter(); }

  Function useFunction(const std::shared_ptr<Module>& module, const std::string& symbol);
  // A byte of the device's that nothing reads.
  DevicePointer spareByte();
  void addOperation(Operation operation) { operations_.push_back(std::move(operation)); }
  // One of these two follows the commands.
  void createEvents();
  void createGraph();

  std::vector<double> run(const RunSettings& settings, CaptureLog& log) override;

  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] const std::vector<Operation>& operations() const { return operations_; }
  [[nodiscard]] const Operation& operationOf(uint32_t command) const {
    return operations_[commands()[command].operation];
  }
  [[nodiscard]] size_t streamCount() const { return streams_.size() - 1; }
  // User events have a stream of their own.
  [[nodiscard]] Stream stream(uint32_t queue) const {
    return (queue == kNoQueue ? streams_.back() : streams_.at(queue)).get();
  }
  // Null for a command that only its own stream waits for.
  [[nodiscard]] Event eventAfter(uint32_t command) const { return eventsAfter_[command]; }
  // Null unless the plan is launched as one.
  [[nodiscard]] ExecutableGraph graph() const { return graph_.get(); }
  // For each of its nodes, the command.
  [[nodiscard]] const std::vector<uint32_t>& commandsOfNodes() const { return commandsOfNodes_; }

 private:
  std::vector<GraphNode> captureCommand(uint32_t index, std::vector<GraphNode> awaited);

  std::shared_ptr<Context> context_;
  std::set<std::shared_ptr<Module>> modules_;
  std::optional<Memory> spare_;
  std::vector<Owned<Stream>> streams_;
  std::vector<Operation> operations_;
  std::vector<Owned<Event>> events_;
  std::vector<Event> eventsAfter_;
  Owned<ExecutableGraph> graph_;
  std::vector<uint32_t> commandsOfNodes_;
};

}  // namespace clscope::cuda
