#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <unordered_map>
#include <variant>
#include <vector>

#include "collector.h"
#include "handle-table.h"
#include "kernel.h"
#include "memories.h"
#include "shared/recorder/process.h"
#include "shared/recorder/settings.h"
#include "shared/recorder/sweeper.h"

namespace clscope::recorder {

// An event that the program holds.
struct ProgramEvent {
  std::shared_ptr<Queue> queue;  // Null for a user event.
  CommandId command = 0;
  bool seenFinished = false;
  bool timesUnasked = false;
  bool isSet = false;  // Of a user event.

  // The commands of its queue that have certainly finished once it has.
  [[nodiscard]] CommandSpan span() const {
    return {queue, queue && !queue->outOfOrder ? 0 : command, command};
  }
};

using WaitList = std::span<const cl_event>;

inline WaitList waitListOf(cl_uint count, const cl_event* events) {
  return {events, events != nullptr ? count : 0};
}

// What is known of this process's OpenCL objects. The process's lock guards all of it.
class Recorder : public PerProcess<Recorder> {
  Process& process_ = Process::instance();

 public:
  Recorder();

  [[nodiscard]] Lock lock() { return process_.lock(); }

  // Writes the command and hands it to the collector. `event` is null if the call has yet to
  // return.
  CommandId addCommand(const HostCall& call, CommandType type, const std::shared_ptr<Queue>& queue,
                       WaitList waits, cl_event event);

  // The commands behind the events; valid until the next call.
  std::span<const CommandId> commandsOf(WaitList waits);

  // Sweeps once more, if the recorder has swept at all. It takes no lock.
  static void finishSweeping();

  Journal& journal = process_.journal;
  Collector collector{journal};
  Memories memories{journal};
  SharedHandleTable<cl_command_queue, Queue> queues;
  SharedHandleTable<cl_program, Program> programs;
  HandleTable<cl_event, ProgramEvent> events;
  HandleTable<cl_kernel, Kernel> kernels;
  HandleTable<cl_sampler, std::monostate> samplers;
  std::unordered_map<cl_device_id, Device> devices;
  // Of the command being described.
  Shape shape;

 private:
  void startSweeping();

  std::vector<CommandId> waitedCommands_;
  std::atomic<Sweeper*> sweeper_ = nullptr;
};

}  // namespace clscope::recorder
