#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "cuda/cupti.h"
#include "shared/recorder/process.h"

namespace clscope::recorder {

// A call that orders work on streams.
struct StreamCall {
  uint16_t function = 0;
  // Some stream was being captured into a graph, so it may have enqueued nothing.
  bool isDuringCapture = false;
  uint32_t thread = 0;
  uint32_t correlation = 0;
  uint32_t context = 0;
  // Both 0 where the function has none, or only its work tells.
  uint32_t stream = 0;
  uint64_t event = 0;
};

// Calls wait here, and reach the journal with CUPTI's work from other threads. A launch so never
// waits for a page of the spool, and what a kill would lose here, it loses in CUPTI too.
class Outbox {
 public:
  explicit Outbox(Process& process) : process_(process) {}

  void add(const StreamCall& call, const HostCall& timed);
  // Writes the calls so far, and then this work.
  void deliver(const std::vector<cuda::Work>& work);

 private:
  void writeWork(std::span<const cuda::Work> work);
  uint32_t numberOfName(const char* mangled);
  void write(RecordKind kind, std::string_view fields);

  Process& process_;
  std::mutex adding_;
  Bytes calls_;

  // Guards the rest.
  std::mutex delivering_;
  Bytes leaving_;
  std::unordered_map<const char*, uint32_t> names_;
};

}  // namespace clscope::recorder
