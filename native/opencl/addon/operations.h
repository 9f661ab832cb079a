// Each kind of command, reduced to the one driver call that enqueues it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "opencl/addon/memory.h"

namespace clscope {

// What differs between two commands of one operation.
struct Submission {
  cl_command_queue queue;
  cl_uint waitCount;
  const cl_event* waitList;
  cl_event* event;
};

struct UserEventSpec {
  int64_t delayNs;
  cl_int status;
};

struct Operation {
  const char* call;
  std::function<cl_int(const Submission&)> enqueue;
  // A user event is made, not enqueued.
  std::optional<UserEventSpec> userEvent = std::nullopt;
};

// Part of a memory: in bytes, and for an image also in pixels.
struct Place {
  Memory* memory;
  size_t offset;
  size_t bytes;
  Triple origin;
  Triple region;
};

struct Argument {
  // Empty for local memory, which has only a size.
  Bytes value;
  size_t size;
  // A struct's size without its tail padding, which is what Rusticl expects.
  size_t unpaddedSize;

  template <class Handle>
  static Argument of(Handle handle) {
    const auto* first = reinterpret_cast<const uint8_t*>(&handle);
    return {Bytes(first, first + sizeof(void*)), sizeof(void*), sizeof(void*)};
  }
};

// Remembers its arguments, and sets only those that change.
class Kernel {
 public:
  explicit Kernel(Owned<cl_kernel> handle) : handle_(std::move(handle)) {}

  [[nodiscard]] cl_kernel handle() const { return handle_.get(); }
  // The list must live as long as the kernel.
  void setArguments(const std::vector<Argument>& arguments);

 private:
  Owned<cl_kernel> handle_;
  const std::vector<Argument>* current_ = nullptr;
};

// `local` and `offset` may be empty.
struct Range {
  std::vector<size_t> global;
  std::vector<size_t> local;
  std::vector<size_t> offset;
};

struct Mapping {
  void* pointer;
  Owned<cl_event> event;
};

// The maps of one place that are open now, the latest last.
struct Mappings {
  cl_mem memory = nullptr;
  std::vector<Mapping> open;
};

Operation launchOperation(Kernel& kernel, std::vector<Argument> arguments, Range range);
Operation writeOperation(const Place& place, const uint8_t* host);
Operation readOperation(const Place& place, uint8_t* host);
Operation copyOperation(const Place& from, const Place& to);
Operation fillOperation(const Place& place, Bytes pattern);
Operation mapOperation(const Place& place, cl_map_flags flags, Mappings& mappings);
Operation unmapOperation(Mappings& mappings);
Operation markerOperation();
Operation barrierOperation();
Operation userEventOperation(UserEventSpec spec);

}  // namespace clscope
