#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "python.h"

namespace clscope::recorder {

// A return address, and the word of the stack that holds it.
struct Frame {
  void* const* slot;
  void* address;
};

struct KnownStack {
  // Both innermost first.
  std::vector<Frame> frames;
  std::vector<void*> addresses;
  std::optional<PythonCaller> python;
  // In the journal, without Python's frames.
  uint32_t number = kNoStack;
};

// Unwinding takes some 400 ns a frame, and a program comes by the same way again and again. From
// the same depth, the same return addresses in the same words are the same stack, and checking
// that takes 2 ns a frame. Thread-safe.
class KnownStacks {
 public:
  // `depth` is an address in the caller's own frame.
  std::shared_ptr<const KnownStack> find(const void* depth);
  void add(const void* depth, std::shared_ptr<const KnownStack> stack);

 private:
  // A tree from the innermost frame outwards. 0 stands for no node.
  struct Node {
    Frame frame{};
    uint32_t caller = 0;
    uint32_t alternative = 0;
  };

  uint32_t nodeFor(uint32_t& first, const Frame& frame);

  std::mutex mutex_;
  std::unordered_map<const void*, uint32_t> roots_;
  std::vector<Node> nodes_;
  // By the node of the outermost frame.
  std::unordered_map<uint32_t, std::shared_ptr<const KnownStack>> stacks_;
};

}  // namespace clscope::recorder
