#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "copies.h"

namespace clscope::recorder {

// Writes the records of a run of commands, with the memory that they begin from, upload and
// download. The device must be idle at each call. Not thread-safe.
class RangeSaver {
 public:
  // Each gives the reason why the run cannot be saved, which is empty where it can.
  std::string beforeCommand(cl_command_queue queue, CommandType type, const Shape& shape);
  std::string afterCommand(cl_command_queue queue, CommandType type, const Shape& shape);
  // Copies what the commands have left on the device, and lets go of their queues.
  std::string finish();

 private:
  struct Saved {
    Whole whole;
    // A queue of its context, if the device has written to it since it was last downloaded.
    cl_command_queue writtenOn = nullptr;
  };

  std::string saveMemory(Copies& copies, const Access& access, bool needsContents);
  std::string describeLaunch(cl_command_queue queue, cl_kernel handle);
  std::string copyTransferred(Copies& copies, const Shape& shape, bool isWritten, size_t most);

  std::map<uint32_t, Saved> memories_;
  std::map<std::shared_ptr<Program>, uint32_t> programs_;
  std::set<cl_command_queue> queues_;
  // Of the command under way.
  Bytes launch_;
  std::string dataFile_;
};

void writeCaptured(const Bytes& fields);

}  // namespace clscope::recorder
