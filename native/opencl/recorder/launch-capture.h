#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "recorder.h"

namespace clscope::recorder {

// Saves what one launch needs to be run again. Its memory is copied by commands that go just before
// it, straight into mapped files. The host waits for nothing, so no program can deadlock on this,
// and the files are whole once the launch has finished.
class LaunchCapture {
 public:
  // Null unless this is the first launch of the wanted kernel in any of the recorded processes.
  static std::unique_ptr<LaunchCapture> begin(cl_command_queue queue, cl_kernel kernel,
                                              const Range& range, WaitList waits);

  LaunchCapture(cl_command_queue queue, WaitList waits);
  LaunchCapture(const LaunchCapture&) = delete;
  LaunchCapture& operator=(const LaunchCapture&) = delete;
  ~LaunchCapture();

  // The program's own list, and the copies.
  [[nodiscard]] WaitList waitList() const { return waits_; }

  // Call under the lock, just before the launch itself is written.
  void commit(Journal& journal) const;

 private:
  void describeProgram(cl_kernel kernel);
  void describeArgument(cl_kernel kernel, cl_uint index, const KernelArgument& argument);
  uint32_t saveObject(cl_mem object);
  uint32_t saveShared(const void* pointer, const Memory& rest);
  template <typename Copy>
  uint32_t save(const void* key, size_t bytes, Copy copy);
  cl_int readBuffer(cl_mem buffer, size_t bytes, void* to, cl_event* event) const;
  [[nodiscard]] const cl_event* ownWaits() const;

  cl_command_queue queue_;
  std::vector<cl_event> waits_;
  cl_uint ownWaitCount_;
  std::map<const void*, uint32_t> saved_;
  Bytes launch_;
  Bytes memories_;
  std::string problem_;
};

}  // namespace clscope::recorder
