#include "cuda/cupti.h"

#include <cstring>
#include <mutex>
#include <stdexcept>

#include "shared/platform.h"

namespace clscope::cuda {
namespace {

enum RecordKind : uint32_t { kMemcpy = 1, kMemset = 2, kConcurrentKernel = 10, kPeerMemcpy = 22 };
constexpr int kDriverDomain = 1;
constexpr int kBuffersAreZeroed = 5;
constexpr uint32_t kMostFunctions = 2048;
constexpr int kBuffersMadeAhead = 4;

using OnCall = void (*)(void*, int, uint32_t, const void*);
using OnRequest = void (*)(uint8_t**, size_t*, size_t*);
using OnReturn = void (*)(RawContext, uint32_t, uint8_t*, size_t, size_t);

// clang-format off
#define FUNCTIONS(X) \
  X(cuptiGetResultString, Status, const char**) \
  X(cuptiSubscribe, void**, OnCall, void*) \
  X(cuptiEnableCallback, uint32_t, void*, int, uint32_t) \
  X(cuptiGetCallbackName, int, uint32_t, const char**) \
  X(cuptiGetStreamIdEx, RawContext, Stream, uint8_t, uint32_t*) \
  X(cuptiGetDeviceId, RawContext, uint32_t*) \
  X(cuptiActivityRegisterTimestampCallback, uint64_t (*)()) \
  X(cuptiActivityRegisterCallbacks, OnRequest, OnReturn) \
  X(cuptiActivitySetAttribute, int, size_t*, void*) \
  X(cuptiActivityEnable, RecordKind) \
  X(cuptiActivityDisable, RecordKind) \
  X(cuptiActivityFlushAll, uint32_t) \
  X(cuptiActivityGetNextRecord, uint8_t*, size_t, void**)
// clang-format on

struct {
#define DECLARE(name, ...) Status (*name)(__VA_ARGS__);
  FUNCTIONS(DECLARE)
#undef DECLARE
} api;

Listener listener;

// CUPTI asks for a buffer in the middle of a launch, which would pay 1.3 ms a megabyte for touching
// new pages. So buffers are used again, and are zeroed by the thread that has read them.
class Buffers {
 public:
  uint8_t* take() {
    const std::lock_guard lock(mutex_);
    if (free_.empty()) return make();
    uint8_t* buffer = free_.back();
    free_.pop_back();
    return buffer;
  }

  void giveBack(uint8_t* buffer) {
    std::memset(buffer, 0, listener.bufferBytes);
    const std::lock_guard lock(mutex_);
    free_.push_back(buffer);
  }

  static uint8_t* make() { return static_cast<uint8_t*>(allocatePages(listener.bufferBytes)); }

 private:
  std::mutex mutex_;
  std::vector<uint8_t*> free_;
};

Buffers& buffers() {
  static auto* const all = new Buffers();
  return *all;
}

void lendBuffer(uint8_t** buffer, size_t* bytes, size_t* mostRecords) {
  *buffer = buffers().take();
  *bytes = *buffer != nullptr ? listener.bufferBytes : 0;
  *mostRecords = 0;
}

void readBuffer(RawContext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*bytes*/,
                size_t usedBytes) {
  if (buffer == nullptr) return;
  std::vector<Work> all;
  for (void* record = nullptr; api.cuptiActivityGetNextRecord(buffer, usedBytes, &record) == 0;) {
    if (const auto work = readWork(record)) all.push_back(*work);
  }
  buffers().giveBack(buffer);
  listener.onWork(all);
}

void passCallOn(void* /*own*/, int /*domain*/, uint32_t function, const void* call) {
  listener.onCall(function, *static_cast<const Call*>(call));
}

void require(Status status) {
  const char* name = "an unknown status";
  if (status != 0) api.cuptiGetResultString(status, &name);
  if (status != 0) throw std::runtime_error(name);
}

template <typename Value>
void read(Value& value, const void* record, size_t offset) {
  std::memcpy(&value, static_cast<const char*>(record) + offset, sizeof value);
}

}  // namespace

std::optional<Work> readWork(const void* record) {
  RecordKind kind{};
  read(kind, record, 0);
  Work work{};
  if (kind == kConcurrentKernel) {
    work.kind = Work::kKernel;
    read(work.context, record, 44);
    read(work.stream, record, 48);
    read(work.grid, record, 52);
    read(work.block, record, 64);
    read(work.correlation, record, 92);
    read(work.name, record, 104);
    read(work.node, record, 144);
  } else if (kind == kMemcpy || kind == kPeerMemcpy || kind == kMemset) {
    work.kind = kind == kMemset ? Work::kFill : Work::kCopy;
    if (kind != kMemset) read(work.route, record, 4);
    read(work.bytes, record, 8);
    read(work.context, record, 36);
    read(work.stream, record, 40);
    read(work.correlation, record, kind == kPeerMemcpy ? 60 : 44);
    read(work.node, record, kind == kPeerMemcpy ? 72 : 64);
  } else {
    return std::nullopt;
  }
  read(work.start, record, 16);
  read(work.end, record, 24);
  return work;
}

Cupti& Cupti::open(const std::string& library, const Listener& given) {
  void* opened = openLibrary(library);
#define FIND(name, ...) requireSymbol(opened, #name, api.name);
  FUNCTIONS(FIND)
#undef FIND
  static Cupti cupti;
  require(api.cuptiSubscribe(&cupti.subscriber_, passCallOn, nullptr));
  listener = given;
  require(api.cuptiActivityRegisterTimestampCallback(listener.clock));
  uint8_t isZeroed = 1;
  size_t valueBytes = sizeof isZeroed;
  // One that does not know this attribute zeroes them again.
  api.cuptiActivitySetAttribute(kBuffersAreZeroed, &valueBytes, &isZeroed);
  for (int i = 0; i < kBuffersMadeAhead; i++) {
    if (uint8_t* buffer = Buffers::make()) buffers().giveBack(buffer);
  }
  require(api.cuptiActivityRegisterCallbacks(lendBuffer, readBuffer));
  // A GPU that is newer than the library, or that may not be traced, is refused only now.
  require(api.cuptiActivityEnable(kConcurrentKernel));
  cupti.traceWork(false);
  return cupti;
}

std::vector<std::string> Cupti::functions() const {
  std::vector<std::string> names(kMostFunctions);
  for (uint32_t number = 1; number < kMostFunctions; number++) {
    const char* name = nullptr;
    if (api.cuptiGetCallbackName(kDriverDomain, number, &name) == 0 && name) names[number] = name;
  }
  return names;
}

void Cupti::listenTo(uint32_t function, bool listens) const {
  api.cuptiEnableCallback(listens, subscriber_, kDriverDomain, function);
}

// The plain kind of record for kernels would make them run one at a time.
void Cupti::traceWork(bool traces) const {
  for (const RecordKind kind : {kConcurrentKernel, kMemcpy, kPeerMemcpy, kMemset}) {
    (traces ? api.cuptiActivityEnable : api.cuptiActivityDisable)(kind);
  }
}

void Cupti::flush(bool everything) const { api.cuptiActivityFlushAll(everything ? 1 : 0); }

uint32_t Cupti::idOf(RawContext context, Stream stream, bool isPerThread) const {
  // The handles 0 to 2 stand for a context's default streams. Any other knows its own context.
  const bool isDefault = reinterpret_cast<uintptr_t>(stream) <= 2;
  uint32_t id = 0;
  api.cuptiGetStreamIdEx(isDefault ? context : nullptr, stream, isPerThread, &id);
  return id;
}

int Cupti::deviceOf(RawContext context) const {
  uint32_t device = 0;
  api.cuptiGetDeviceId(context, &device);
  return static_cast<int>(device);
}

}  // namespace clscope::cuda
