#pragma once

#include <limits>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "shape.h"
#include "shared/outcome.h"
#include "spool.h"

namespace clscope::recorder {

constexpr HostTime kNotReturned = std::numeric_limits<HostTime>::quiet_NaN();

struct HostCall {
  std::string_view function;
  CallKind kind = CallKind::kOther;
  HostTime start = 0;
  HostTime end = kNotReturned;
  cl_int status = CL_SUCCESS;
  int32_t queue = kNoQueue;
  uint32_t stack = kNoStack;
};

// The call that this thread is in, if it is one that can take long.
inline thread_local const HostCall* enclosingCall = nullptr;

struct Finished {
  CommandId command = 0;
  HostTime seenAt = 0;
  EventOutcome outcome;
};

struct DeviceFacts {
  std::string name;
  std::string platform;
  std::string driver;
  cl_device_type type = 0;
  cl_uint computeUnits = 0;
  bool unifiedMemory = false;
};

// Turns what happens into records. Not thread-safe.
class Journal {
 public:
  Journal(std::string spoolPrefix, pid_t reader);

  uint32_t device(const DeviceFacts& facts);
  int32_t queue(uint32_t device, bool outOfOrder, bool outOfOrderAsked);
  // It was made by the enclosing call.
  uint32_t buffer(BufferKind kind, uint64_t bytes, bool isSharedWithHost);
  void released(uint32_t buffer);
  uint32_t source(std::string_view text, std::string_view options);
  [[nodiscard]] bool isRecent(uint32_t source) const {
    return sourceCount_ - source <= kRememberedSources / 2;
  }
  int32_t kernel(std::string_view name, std::span<const std::string> arguments, bool hasQualifiers,
                 std::span<const uint32_t> sources);

  // Writes how many came before the recorded part, if that has changed.
  void countCommandsBefore();
  // A call that may block is written before it begins, with `end` kNotReturned.
  CommandId enqueued(const HostCall& call, CommandType type, const Shape& shape,
                     std::span<const CommandId> waits);
  void returned(CommandId command, cl_int status, HostTime end);
  void finished(std::span<const Finished> commands);
  // One whose times are not known.
  void finished(CommandId command, cl_int status, HostTime seenAt);
  // Leaves out a call that lies outside the recorded part.
  void call(const HostCall& call, std::span<const CommandId> waits = {});

  void cpuReading(HostTime time, double cpuNs);

  // Each notice is written once.
  void notice(Notice notice, std::string_view detail = {});
  void launch(const Bytes& fields) { spool_.write(RecordKind::kLaunch, fields.view()); }

  void write(RecordKind kind, std::string_view fields) { spool_.write(kind, fields); }
  // Its id, which the first call writes with its name.
  uint32_t thisThread();

  [[nodiscard]] CommandId commandCount() const { return commandCount_; }
  [[nodiscard]] bool isOpen() const { return spool_.isOpen(); }

 private:
  uint16_t slotOfShape(RecordKind kind);
  void putCall(uint16_t slot, const HostCall& call, std::span<const CommandId> waits);
  void commit(RecordKind kind);

  Spool spool_;
  Bytes fields_;
  Bytes shape_;
  // A loop repeats a few shapes, so a record names its shape by a slot in this cache. A new shape
  // takes its slot from an old one, which keeps memory flat however many there are.
  std::vector<std::string> shapeSlots_;
  uint16_t latestSlot_ = 0;
  std::set<std::pair<Notice, std::string>> notices_;
  CommandId commandCount_ = 0;
  uint64_t commandsBefore_ = 0;
  uint32_t deviceCount_ = 0;
  int32_t queueCount_ = 0;
  uint32_t bufferCount_ = 0;
  uint32_t sourceCount_ = 0;
  int32_t kernelCount_ = 0;
};

}  // namespace clscope::recorder
