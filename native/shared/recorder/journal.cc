#include "journal.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <functional>
#include <tuple>

#include "part.h"
#include "process-times.h"
#include "settings.h"
#include "shared/host-clock.h"
#include "shared/rank-waits.h"

namespace clscope::recorder {
namespace {

constexpr size_t kShapeSlots = 1024;

uint32_t highHalf(uint64_t stamp) { return static_cast<uint32_t>(stamp >> 32); }

bool shareARecord(const Finished& one, const Finished& other) {
  return one.outcome.status == other.outcome.status && one.seenAt == other.seenAt &&
         std::ranges::equal(one.outcome.stamps, other.outcome.stamps, {}, highHalf, highHalf);
}

}  // namespace

Journal::Journal(std::string spoolPrefix, pid_t reader)
    : spool_(std::move(spoolPrefix), reader), shapeSlots_(kShapeSlots) {
  fields_.put(static_cast<uint32_t>(getpid()));
  fields_.putText(program_invocation_short_name);
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  fields_.putText(host.data());
  fields_.putText(rank());
  fields_.putText(rankCount());
  const HostClock clock = readHostClock();
  fields_.putText(clock.boot);
  fields_.putText(std::to_string(clock.wallOffsetNs + settings().clockLeadNs));
  fields_.put(static_cast<double>(clock.errorNs), processStart());
  commit(RecordKind::kProcess);
}

uint32_t Journal::device(const DeviceFacts& facts) {
  fields_.putText(facts.name);
  fields_.putText(facts.platform);
  fields_.putText(facts.driver);
  fields_.put(static_cast<uint32_t>(facts.type), facts.computeUnits, facts.unifiedMemory);
  fields_.putText(variable("CUDA_DEVICE_MAX_CONNECTIONS"));
  commit(RecordKind::kDevice);
  return deviceCount_++;
}

int32_t Journal::queue(uint32_t device, bool outOfOrder, bool outOfOrderAsked) {
  fields_.put(device, outOfOrder, outOfOrderAsked);
  commit(RecordKind::kQueue);
  return queueCount_++;
}

uint32_t Journal::buffer(BufferKind kind, uint64_t bytes, bool isSharedWithHost) {
  const HostTime time = now();
  if (time >= settings().until) return bufferCount_++;
  const HostCall call = enclosingCall != nullptr ? *enclosingCall : HostCall{.start = time};
  fields_.put(kind, bytes, isSharedWithHost, call.start, call.stack);
  commit(RecordKind::kBuffer);
  return bufferCount_++;
}

void Journal::released(uint32_t buffer) {
  const HostTime time = now();
  if (time >= settings().until) return;
  fields_.put(buffer, time);
  commit(RecordKind::kReleased);
}

uint32_t Journal::source(std::string_view text, std::string_view options) {
  fields_.putText(text);
  fields_.putText(options);
  commit(RecordKind::kSource);
  return sourceCount_++;
}

int32_t Journal::kernel(std::string_view name, std::span<const std::string> arguments,
                        bool hasQualifiers, std::span<const uint32_t> sources) {
  fields_.putText(name);
  fields_.put(static_cast<uint32_t>(arguments.size()));
  for (const std::string& argument : arguments) fields_.putText(argument);
  fields_.put(hasQualifiers, static_cast<uint32_t>(sources.size()));
  for (const uint32_t source : sources) fields_.put(source);
  commit(RecordKind::kKernel);
  return kernelCount_++;
}

void Journal::countCommandsBefore() {
  const uint64_t before = commandsBeforePart();
  if (before == commandsBefore_) return;
  fields_.put(commandsBefore_ = before);
  commit(RecordKind::kCommandsBefore);
}

CommandId Journal::enqueued(const HostCall& call, CommandType type, const Shape& shape,
                            std::span<const CommandId> waits) {
  countCommandsBefore();
  if (shape.usesUnknownMemory) notice(Notice::kUnknownMemory);
  shape_.put(type, shape.hostMemory, shape.mapAccess, shape.kernel, shape.bytes.has_value(),
             shape.bytes.value_or(0));
  shape_.putText(call.function);
  shape_.putText(shape.name);
  shape.range.writeTo(shape_);
  shape_.put(static_cast<uint32_t>(shape.accesses.size()));
  for (const Access& access : shape.accesses) {
    shape_.put(access.buffer, access.offset, access.bytes, access.reads, access.writes,
               access.assumed, access.argument);
  }
  putCall(slotOfShape(RecordKind::kCommandShape), call, waits);
  commit(RecordKind::kEnqueued);
  return commandCount_++;
}

void Journal::returned(CommandId command, cl_int status, HostTime end) {
  fields_.put(command, status, end);
  commit(RecordKind::kReturned);
}

// The spool's pages are much of a command's cost, so neighbours share all that they can.
void Journal::finished(std::span<const Finished> commands) {
  for (auto next = commands.begin(); next != commands.end();) {
    const Finished& first = *next;
    fields_.put(first.outcome.status, first.seenAt);
    for (const uint64_t stamp : first.outcome.stamps) fields_.put(highHalf(stamp));
    for (; next != commands.end() && shareARecord(first, *next); ++next) {
      std::apply(
          [&](auto... stamps) { fields_.put(next->command, static_cast<uint32_t>(stamps)...); },
          next->outcome.stamps);
    }
    commit(RecordKind::kFinished);
  }
}

void Journal::finished(CommandId command, cl_int status, HostTime seenAt) {
  finished(std::array{Finished{command, seenAt, {.status = status}}});
}

void Journal::call(const HostCall& call, std::span<const CommandId> waits) {
  if (!reachesPart(call.start, call.end)) return;
  shape_.put(call.kind);
  shape_.putText(call.function);
  putCall(slotOfShape(RecordKind::kCallShape), call, waits);
  fields_.put(call.status);
  commit(RecordKind::kCall);
}

void Journal::cpuReading(HostTime time, double cpuNs) {
  const uint32_t thread = thisThread();
  fields_.put(thread, time, cpuNs);
  commit(RecordKind::kCpu);
}

void Journal::notice(Notice notice, std::string_view detail) {
  if (!notices_.emplace(notice, detail).second) return;
  fields_.put(notice);
  fields_.putText(detail);
  commit(RecordKind::kNotice);
}

uint32_t Journal::thisThread() {
  thread_local const Journal* describedIn = nullptr;
  thread_local uint32_t id = 0;
  if (describedIn == this) return id;
  describedIn = this;
  id = static_cast<uint32_t>(syscall(SYS_gettid));  // glibc has gettid only since 2.30.
  std::array<char, 16> name{};
  pthread_getname_np(pthread_self(), name.data(), name.size());
  fields_.put(id);
  fields_.putText(name.data());
  commit(RecordKind::kThread);
  return id;
}

uint16_t Journal::slotOfShape(RecordKind kind) {
  const std::string_view shape = shape_.view();
  uint16_t& slot = latestSlot_;
  if (shapeSlots_[slot] != shape) {
    slot = static_cast<uint16_t>(std::hash<std::string_view>{}(shape) % kShapeSlots);
    if (shapeSlots_[slot] != shape) {
      shapeSlots_[slot] = shape;
      fields_.put(slot);
      fields_.append(shape);
      commit(kind);
    }
  }
  shape_.clear();
  return slot;
}

void Journal::putCall(uint16_t slot, const HostCall& call, std::span<const CommandId> waits) {
  const uint32_t thread = thisThread();
  fields_.put(slot, thread, call.queue, call.start, call.end, call.stack,
              static_cast<uint32_t>(waits.size()));
  for (const CommandId command : waits) fields_.put(command);
}

void Journal::commit(RecordKind kind) {
  spool_.write(kind, fields_.view());
  fields_.clear();
}

}  // namespace clscope::recorder
