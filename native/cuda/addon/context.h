// A device's context, and the objects that live in it.
#pragma once

#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "cuda/driver.h"
#include "shared/addon/call-error.h"
#include "shared/addon/held.h"

namespace clscope::cuda {

#define CU_CALL(function, ...) \
  ::clscope::check(#function, ::clscope::cuda::cu().function(__VA_ARGS__))

struct Release {
  void operator()(Stream stream) const { cu().cuStreamDestroy_v2(stream); }
  void operator()(Event event) const { cu().cuEventDestroy_v2(event); }
  void operator()(Graph graph) const { cu().cuGraphDestroy(graph); }
  void operator()(ExecutableGraph graph) const { cu().cuGraphExecDestroy(graph); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// It never waits for the default stream.
inline Owned<Stream> createStream() {
  Stream stream = nullptr;
  CU_CALL(cuStreamCreate, &stream, kNonBlockingStream);
  return Owned<Stream>(stream);
}

inline Owned<Event> createEvent(unsigned flags) {
  Event event = nullptr;
  CU_CALL(cuEventCreate, &event, flags);
  return Owned<Event>(event);
}

class Context : public Held {
 public:
  explicit Context(int device) : device_(device) {
    CU_CALL(cuDevicePrimaryCtxRetain, &handle_, device);
  }
  ~Context() override { cu().cuDevicePrimaryCtxRelease_v2(device_); }

  // Each thread must, before it calls the driver.
  void enter() const { cu().cuCtxSetCurrent(handle_); }

 private:
  int device_;
  RawContext handle_ = nullptr;
};

class Module : public Held {
 public:
  // `image` is a cubin, or PTX that ends with a zero.
  Module(std::shared_ptr<Context> context, const Bytes& image) : context_(std::move(context)) {
    context_->enter();
    int keepsLines = 13;
    auto* yes = reinterpret_cast<void*>(1);
    CU_CALL(cuModuleLoadDataEx, &handle_, image.data(), 1, &keepsLines, &yes);
  }
  ~Module() override {
    context_->enter();
    cu().cuModuleUnload(handle_);
  }

  [[nodiscard]] Function function(const std::string& symbol) const {
    Function found = nullptr;
    CU_CALL(cuModuleGetFunction, &found, handle_, symbol.c_str());
    return found;
  }

 private:
  std::shared_ptr<Context> context_;
  RawModule handle_ = nullptr;
};

}  // namespace clscope::cuda
