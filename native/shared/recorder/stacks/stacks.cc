#include "stacks.h"

#include <unwind.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "modules.h"
#include "shared/recorder/process.h"

namespace clscope::recorder {
namespace {

constexpr size_t kMostFrames = 128;
// Recursion can make stacks without end. One that is forgotten is written again.
constexpr size_t kRememberedStacks = 32768;
// A frame that is larger is a signal handler's, or the first on a stack of its own.
constexpr ptrdiff_t kMostWordsSearched = 512;

struct Unwinding {
  // The frames below this are the unwinder's own.
  void* const* bottom;
  std::vector<Frame> frames;
};

// x86-64 keeps the return address in a frame's highest word, and ARM further down.
[[gnu::no_sanitize("address", "thread")]] _Unwind_Reason_Code noteFrame(_Unwind_Context* context,
                                                                        void* state) {
  auto& [bottom, frames] = *static_cast<Unwinding*>(state);
  auto* address = reinterpret_cast<void*>(_Unwind_GetIP(context));
  const auto* top = reinterpret_cast<void* const*>(_Unwind_GetCFA(context));
  if (address == nullptr || (frames.empty() && top <= bottom)) return _URC_NO_REASON;
  void* const* slot = top - 1;
  while (slot > bottom && top - slot < kMostWordsSearched && *slot != address) slot--;
  frames.push_back({*slot == address ? slot : nullptr, address});
  bottom = top;
  return frames.size() < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// A loop comes by one way many times over, and this is checked without a lock. It is plain data,
// since exit handlers call the driver after a thread's destructors have run.
class LatestStack {
 public:
  [[gnu::no_sanitize("address", "thread")]] bool holds(const Process& process,
                                                       const void* depth) const {
    if (&process != process_ || depth != depth_) return false;
    for (size_t at = 0; at < count_; at++) {
      if (*frames_[at].slot != frames_[at].address) return false;
    }
    return true;
  }

  void keep(const Process& process, const void* depth, const KnownStack& stack) {
    process_ = &process;
    depth_ = depth;
    count_ = std::ranges::copy(stack.frames, frames_.begin()).out - frames_.begin();
    number = stack.number;
  }

  uint32_t number;

 private:
  const Process* process_;
  const void* depth_;
  size_t count_;
  std::array<Frame, kMostFrames> frames_;
};

std::shared_ptr<const KnownStack> unwind(Process& process, const void* depth) {
  Unwinding unwinding{static_cast<void* const*>(depth), {}};
  _Unwind_Backtrace(noteFrame, &unwinding);
  auto stack = std::make_shared<KnownStack>();
  const std::vector<Frame>& frames = stack->frames = std::move(unwinding.frames);
  for (const Frame& frame : frames) stack->addresses.push_back(frame.address);
  stack->python = pythonCallerOf(stack->addresses);
  {
    const Lock lock = process.lock();
    stack->number = process.stacks.numberOf(stack->addresses, {});
  }
  if (!frames.empty() && std::ranges::all_of(frames, &Frame::slot)) {
    process.stacks.known.add(depth, stack);
  }
  return stack;
}

}  // namespace

[[gnu::noinline]] TakenStack takeStack(bool withPython) {
  Process& process = Process::instance();
  const void* depth = __builtin_frame_address(0);
  thread_local LatestStack latest;
  if (latest.holds(process, depth)) return {latest.number, true};
  std::shared_ptr<const KnownStack> stack = process.stacks.known.find(depth);
  if (stack && !stack->python) {
    latest.keep(process, depth, *stack);
    return {stack->number, true};
  }

  const int programErrno = errno;
  if (!stack) stack = unwind(process, depth);
  // No lock is held: Python may collect garbage here, and so call the driver again.
  Bytes pythonFrames;
  if (withPython && stack->python) takePythonFrames(*stack->python, pythonFrames);
  uint32_t number = stack->number;
  if (!pythonFrames.view().empty()) {
    const Lock lock = process.lock();
    const auto called = std::span(stack->addresses).first(stack->python->calledFrames);
    number = process.stacks.numberOf(called, pythonFrames.view());
  }
  errno = programErrno;
  return {number, false};
}

uint32_t StackTable::numberOf(std::span<void* const> native, std::string_view pythonFrames) {
  key_.clear();
  key_.putText({reinterpret_cast<const char*>(native.data()), native.size_bytes()});
  key_.append(pythonFrames);
  if (const auto known = numbers_.find(key_.view()); known != numbers_.end()) return known->second;
  if (numbers_.size() == kRememberedStacks) numbers_.clear();
  return numbers_[std::string(key_.view())] = write(native, pythonFrames);
}

uint32_t StackTable::write(std::span<void* const> native, std::string_view pythonFrames) {
  Bytes fields;
  fields.put(static_cast<uint32_t>(native.size()));
  Module module;
  for (void* returnAddress : native) {
    // Within the call itself: what follows it may belong to the next line.
    const char* call = static_cast<const char*>(returnAddress) - 1;
    if (!module.holds(call)) module = moduleAt(call);
    // Code that was made at run time lies in no module.
    const bool isInFile = module.holds(call);
    const auto [entry, isNew] =
        modules_.try_emplace(isInFile ? '/' + module.name : "", modules_.size());
    if (isNew) {
      Bytes path;
      path.putText(isInFile ? module.path() : "");
      journal_.write(RecordKind::kModule, path.view());
    }
    fields.put(entry->second, uint64_t{reinterpret_cast<uintptr_t>(call) - module.bias});
  }
  fields.append(pythonFrames);
  journal_.write(RecordKind::kStack, fields.view());
  return ++count_;
}

}  // namespace clscope::recorder
