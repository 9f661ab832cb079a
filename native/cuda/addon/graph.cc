// Makes a graph of a plan, whose wait lists are then all of its order.
#include <algorithm>

#include "cuda/addon/plan.h"

namespace clscope::cuda {
namespace {

constexpr int kRelaxedCapture = 2;
constexpr unsigned kReplaceDependencies = 1;

}  // namespace

// Gives the nodes that stand for its end. A marker has none of its own.
std::vector<GraphNode> Plan::captureCommand(uint32_t index, std::vector<GraphNode> awaited) {
  std::sort(awaited.begin(), awaited.end());
  awaited.erase(std::unique(awaited.begin(), awaited.end()), awaited.end());
  const Operation& operation = operationOf(index);
  if (operation.parts.empty()) return awaited;
  CU_CALL(cuStreamUpdateCaptureDependencies, stream(0), awaited.data(), awaited.size(),
          kReplaceDependencies);
  for (const auto& part : operation.parts) {
    check(operation.call, part(stream(0)));
    commandsOfNodes_.push_back(index);
  }
  int state = 0;
  const GraphNode* last = nullptr;
  size_t count = 0;
  CU_CALL(cuStreamGetCaptureInfo_v2, stream(0), &state, nullptr, nullptr, &last, &count);
  return {last, last + count};
}

void Plan::createGraph() {
  Graph captured = nullptr;
  CU_CALL(cuStreamBeginCapture_v2, stream(0), kRelaxedCapture);
  std::vector<std::vector<GraphNode>> ends;
  const uint32_t* awaited = waits().data();
  for (const Command& command : commands()) {
    std::vector<GraphNode> nodes;
    for (uint32_t i = 0; i < command.waitCount; i++, awaited++) {
      nodes.insert(nodes.end(), ends[*awaited].begin(), ends[*awaited].end());
    }
    try {
      ends.push_back(captureCommand(static_cast<uint32_t>(ends.size()), std::move(nodes)));
    } catch (CallError& error) {
      error.operation = command.operation;
      cu().cuStreamEndCapture(stream(0), &captured);
      const Owned<Graph> abandoned(captured);
      throw;
    }
  }
  CU_CALL(cuStreamEndCapture, stream(0), &captured);
  const Owned<Graph> graph(captured);
  ExecutableGraph executable = nullptr;
  CU_CALL(cuGraphInstantiateWithFlags, &executable, captured, 0);
  graph_.reset(executable);
}

}  // namespace clscope::cuda
