// The binary records that the recorder writes. core/capture/recorder/records.ts reads them and
// lists each one's fields. Numbers are little-endian and unaligned; a text or a list begins with
// its length.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <vector>

namespace clscope::recorder {

enum class RecordKind : uint8_t {
  kProcess = 1,
  kThread,
  kDevice,
  kQueue,
  kBuffer,
  kCommandShape,
  kCallShape,
  kEnqueued,
  kReturned,
  kFinished,
  kCall,
  kNotice,
  kLaunch,
  kSource,
  kKernel,
  kLoaded,
  kModule,
  kStack,
  kCpu,
  kExit,
  kReleased,
  kBuild,
  kRangeBegin,
  kRangeEnd,
  kCommandsBefore,
  kCudaFunction,
  kCudaContext,
  kCudaBlockingStream,
  kCudaCalls,
  kCudaKernelName,
  kCudaWork,
};

// In the order of COMMAND_TYPES and HOST_CALL_KINDS in core/trace/model.ts.
enum class CommandType : uint8_t {
  kKernel,
  kWrite,
  kRead,
  kCopy,
  kFill,
  kMap,
  kUnmap,
  kMigrate,
  kMarker,
  kBarrier,
  kUser,
  kOther,
};
enum class CallKind : uint8_t {
  kFinish = 2,
  kWait,
  kFlush,
  kBuild,
  kOther = 7,
  kSetup,
  kAllocate,
  kRelease,
  kQuery,
  kAllRanks,
  kOtherRanks
};

enum class BufferKind : uint8_t { kBuffer, kImage, kSvm, kUsm };
enum class ProgramForm : uint8_t { kUnknown, kSource, kBinary, kIl };
enum class HostMemory : uint8_t { kNone, kPageable, kPinned };
enum class MapAccess : uint8_t { kNone, kRead, kWrite };
enum class Notice : uint8_t {
  kExtension,
  kForeignEvent,
  kUnprofiledQueue,
  kUnknownMemory,
  kNoCupti,
  kCuptiRefused,
};

// Commands, queues and buffers are each numbered from 0 in a process, in the order of their
// records.
using CommandId = uint32_t;
constexpr int32_t kNoQueue = -1;
constexpr int32_t kNoKernel = -1;
constexpr int32_t kNoArgument = -1;
// Stacks are numbered from 1.
constexpr uint32_t kNoStack = 0;
// The process's own memory, in which an offset is an address.
constexpr uint32_t kHostBuffer = UINT32_MAX;
// The reader remembers this many of the latest sources.
constexpr uint32_t kRememberedSources = 64;

// Nanoseconds of the monotonic clock since the recording began.
using HostTime = double;

// Bytes being put together. It keeps its memory, so that reuse allocates nothing.
class Bytes {
 public:
  template <typename... Values>
  void put(Values... values) {
    static_assert(((std::is_arithmetic_v<Values> || std::is_enum_v<Values>) && ...));
    char* at = extend((sizeof(Values) + ...));
    ((std::memcpy(at, &values, sizeof(Values)), at += sizeof(Values)), ...);
  }

  void append(std::string_view bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }

  void putText(std::string_view text) {
    put(static_cast<uint32_t>(text.size()));
    append(text);
  }

  void clear() { size_ = 0; }
  [[nodiscard]] std::string_view view() const { return {memory_.data(), size_}; }

 private:
  char* extend(size_t bytes) {
    size_ += bytes;
    if (size_ > memory_.size()) [[unlikely]]
      grow();
    return memory_.data() + size_ - bytes;
  }

  [[gnu::noinline]] void grow() { memory_.resize(2 * size_); }

  std::vector<char> memory_;
  size_t size_ = 0;
};

}  // namespace clscope::recorder
