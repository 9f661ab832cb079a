#pragma once

#include <atomic>
#include <set>
#include <unordered_map>
#include <vector>

#include "functions.h"
#include "outbox.h"

namespace clscope::recorder {

// Takes notes on the program's calls of the driver. The runtime's calls are seen as the driver's
// that they make, which tell apart what one cudaMalloc hides: a context, a module and the memory.
class CudaCalls {
 public:
  CudaCalls(Process& process, Outbox& outbox, const cuda::Cupti& cupti);

  // Call once `onCall` can be reached.
  void listen();
  void onCall(uint32_t number, const cuda::Call& call);

 private:
  struct Open;

  void begin(uint32_t number, const cuda::Call& call, Open& open);
  void end(const cuda::Call& call, Open& open);
  void nameObjects(const DriverFunction& function, const cuda::Call& call, StreamCall& noted) const;
  void noteEffect(const DriverFunction& function, const cuda::Call& call, const HostCall& timed);
  void describeContext(const cuda::Call& call);

  Process& process_;
  Outbox& outbox_;
  const cuda::Cupti& cupti_;
  std::vector<DriverFunction> functions_;
  std::atomic<int> captures_ = 0;
  std::atomic<bool> hasPartBegun_ = false;

  // Under the process's lock.
  std::set<uint32_t> contexts_;
  std::unordered_map<int, uint32_t> devices_;
  std::unordered_map<uint64_t, uint32_t> buffers_;
};

}  // namespace clscope::recorder
