#pragma once

#include <memory>
#include <string>

#include "copies.h"

namespace clscope::recorder {

// Saves what one launch needs to be run again. Its memory is copied by commands that go just before
// it. The host waits for nothing, so no program can deadlock on this, and the files are whole once
// the launch has finished.
class LaunchCapture {
 public:
  // Null unless this launch is wanted, and no other process has come to it first.
  static std::unique_ptr<LaunchCapture> begin(cl_command_queue queue, cl_kernel handle,
                                              const Range& range, WaitList waits);

  LaunchCapture(uint32_t index, cl_command_queue queue, WaitList waits)
      : index_(index), copies_(queue, waits) {}

  // The program's own list, and the copies.
  [[nodiscard]] WaitList waitList() const { return copies_.waitList(); }

  // Call under the lock, just before the launch itself is written.
  void commit(Journal& journal) const;

 private:
  void describe(cl_command_queue queue, cl_kernel handle, const Kernel& kernel, const Range& range);

  uint32_t index_;
  Copies copies_;
  Bytes launch_;
  std::string problem_;
};

}  // namespace clscope::recorder
