#include "calls.h"

#include <array>
#include <cstring>

#include "shared/recorder/host-calls.h"
#include "shared/recorder/part.h"
#include "shared/recorder/process-times.h"

namespace clscope::recorder {
namespace {

constexpr int kMultiprocessorCount = 16;
constexpr int kIsIntegrated = 18;

// Every argument that is read follows only pointers and sizes.
template <typename Value>
Value argumentOf(const cuda::Call& call, size_t place) {
  Value value{};
  std::memcpy(&value, static_cast<const char*>(call.arguments) + place * sizeof(void*),
              sizeof value);
  return value;
}

bool mayNeverReturn(Role role) {
  return role == Role::kBlockingCopy ||
         (role >= Role::kWaitForStream && role <= Role::kWaitForDevice);
}

bool isPoll(Role role) { return role == Role::kPollStream || role == Role::kPollEvent; }

DeviceFacts factsOf(int device) {
  const auto attribute = [&](int code) {
    int answer = 0;
    cuda::cu().cuDeviceGetAttribute(&answer, code, device);
    return static_cast<cl_uint>(answer);
  };
  std::array<char, 256> name{};
  int version = 0;
  cuda::cu().cuDeviceGetName(name.data(), name.size() - 1, device);
  cuda::cu().cuDriverGetVersion(&version);
  return {.name = name.data(),
          .platform = "CUDA",
          .driver = std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10),
          .type = CL_DEVICE_TYPE_GPU,
          .computeUnits = attribute(kMultiprocessorCount),
          .unifiedMemory = attribute(kIsIntegrated) != 0};
}

}  // namespace

// The call that a thread is in.
struct CudaCalls::Open {
  // The driver calls itself, and so does the recorder. Only the outermost call counts.
  int depth = 0;
  bool isNoted = false;
  uint32_t describedContext = 0;
  HostCall timed;
  StreamCall noted;
};

CudaCalls::CudaCalls(Process& process, Outbox& outbox, const cuda::Cupti& cupti)
    : process_(process), outbox_(outbox), cupti_(cupti) {
  const Lock lock = process_.lock();
  for (const std::string& symbol : cupti_.functions()) {
    const DriverFunction& function =
        functions_.emplace_back(describeFunction(symbol).value_or(DriverFunction{}));
    if (!function.ordersWork()) continue;
    Bytes fields;
    fields.put(static_cast<uint16_t>(functions_.size() - 1), function.role);
    fields.putText(function.name);
    process_.journal.write(RecordKind::kCudaFunction, fields.view());
  }
}

void CudaCalls::listen() {
  hasPartBegun_ = isInPart(now());
  cupti_.traceWork(hasPartBegun_);
  for (uint32_t number = 0; number < functions_.size(); number++) {
    if (!functions_[number].name.empty()) cupti_.listenTo(number, true);
  }
}

void CudaCalls::onCall(uint32_t number, const cuda::Call& call) {
  thread_local Open open;
  if (!call.hasReturned) {
    if (++open.depth == 1) begin(number, call, open);
  } else if (open.depth > 0) {
    if (open.depth == 1) end(call, open);
    open.depth--;
  }
}

void CudaCalls::begin(uint32_t number, const cuda::Call& call, Open& open) {
  const DriverFunction& function = functions_[number];
  auto& [depth, isNoted, describedContext, timed, noted] = open;
  timed = {.function = function.name, .kind = function.kind};
  noted = {.function = static_cast<uint16_t>(number), .thread = noted.thread};
  if (function.role == Role::kQuick || isPoll(function.role)) {
    timed.start = timeOfCall();
  } else {
    beginCall(timed, true);
  }
  isNoted = isInPart(timed.start);
  if (!function.ordersWork() || !isNoted) return;

  if (!hasPartBegun_ && !hasPartBegun_.exchange(true)) cupti_.traceWork(true);
  if (call.contextId != describedContext) {
    describeContext(call);
    describedContext = call.contextId;
  }
  if (noted.thread == 0) {
    const Lock lock = process_.lock();
    noted.thread = process_.journal.thisThread();
  }
  noted.isDuringCapture = captures_.load(std::memory_order_relaxed) > 0;
  noted.correlation = call.correlation;
  noted.context = call.contextId;
  nameObjects(function, call, noted);
  if (mayNeverReturn(function.role)) outbox_.add(noted, timed);
}

void CudaCalls::end(const cuda::Call& call, Open& open) {
  const DriverFunction& function = functions_[open.noted.function];
  HostCall& timed = open.timed;
  timed.end = timeOfCall();
  timed.status = *call.status;
  if (function.role == Role::kQuick || (isPoll(function.role) && timed.status == cuda::kNotReady)) {
    if (timed.status == cuda::kNotReady) timed.status = 0;
    writeIfLong(timed, true);
  } else if (!function.ordersWork()) {
    writeCall(timed);
    if (timed.status == 0) noteEffect(function, call, timed);
  } else if (open.isNoted) {
    outbox_.add(open.noted, timed);
  } else if (timed.start < settings().from) {
    if (function.role <= Role::kBlockingCopy) ++commandsBeforePart();
    // The part may have begun while it waited, and that was no work of the host's.
    if (mayNeverReturn(function.role)) writeCall(timed);
  }
}

void CudaCalls::nameObjects(const DriverFunction& function, const cuda::Call& call,
                            StreamCall& noted) const {
  const auto stream = [&](size_t place) {
    noted.stream =
        cupti_.idOf(call.context, argumentOf<cuda::Stream>(call, place), function.isPerThread);
  };
  const auto event = [&](size_t place) { noted.event = argumentOf<uint64_t>(call, place); };
  switch (function.role) {
    case Role::kLaunchGraph:
      return stream(1);
    case Role::kRecordEvent:
      event(0);
      return stream(1);
    case Role::kStreamWaitsForEvent:
      event(1);
      return stream(0);
    case Role::kWaitForStream:
    case Role::kPollStream:
      return stream(0);
    case Role::kWaitForEvent:
    case Role::kPollEvent:
      return event(0);
    default:
      return;
  }
}

void CudaCalls::noteEffect(const DriverFunction& function, const cuda::Call& call,
                           const HostCall& timed) {
  const Role role = function.role;
  if (role == Role::kBeginCapture) ++captures_;
  if (role == Role::kEndCapture) --captures_;
  if (role == Role::kCreateStream && argumentOf<unsigned>(call, 1) != cuda::kNonBlockingStream) {
    Bytes fields;
    fields.put(cupti_.idOf(call.context, *argumentOf<cuda::Stream*>(call, 0), false),
               call.contextId);
    const Lock lock = process_.lock();
    process_.journal.write(RecordKind::kCudaBlockingStream, fields.view());
  }
  if (role == Role::kAllocate || role == Role::kAllocateRows) {
    const size_t bytes = role == Role::kAllocate
                             ? argumentOf<size_t>(call, 1)
                             : *argumentOf<size_t*>(call, 1) * argumentOf<size_t>(call, 3);
    const Lock lock = process_.lock();
    const HostCall* const outer = std::exchange(enclosingCall, &timed);
    buffers_[*argumentOf<uint64_t*>(call, 0)] =
        process_.journal.buffer(BufferKind::kBuffer, bytes, function.name.ends_with("Managed"));
    enclosingCall = outer;
  }
  if (role == Role::kFree) {
    const Lock lock = process_.lock();
    if (const auto buffer = buffers_.extract(argumentOf<uint64_t>(call, 0))) {
      process_.journal.released(buffer.mapped());
    }
  }
}

void CudaCalls::describeContext(const cuda::Call& call) {
  if (call.context == nullptr) return;
  Lock lock = process_.lock();
  if (contexts_.contains(call.contextId)) return;
  lock.unlock();
  const int ordinal = cupti_.deviceOf(call.context);
  const DeviceFacts facts = factsOf(ordinal);
  const uint32_t defaultStream = cupti_.idOf(call.context, nullptr, false);
  lock.lock();
  if (!contexts_.insert(call.contextId).second) return;
  if (!devices_.contains(ordinal)) devices_[ordinal] = process_.journal.device(facts);
  Bytes fields;
  fields.put(call.contextId, devices_[ordinal], defaultStream);
  process_.journal.write(RecordKind::kCudaContext, fields.view());
}

}  // namespace clscope::recorder
