#include "known-stacks.h"

#include <utility>

namespace clscope::recorder {
namespace {

// Recursion and short-lived threads make stacks without end. One that is forgotten is unwound
// again.
constexpr size_t kMostNodes = size_t{1} << 18;

}  // namespace

// The words that it reads belong to other functions' frames.
[[gnu::no_sanitize("address", "thread")]] std::shared_ptr<const KnownStack> KnownStacks::find(
    const void* depth) {
  const std::lock_guard lock(mutex_);
  const auto root = roots_.find(depth);
  const Node* nodes = nodes_.data();
  for (uint32_t at = root == roots_.end() ? 0 : root->second; at != 0;) {
    const Node& node = nodes[at];
    if (*node.frame.slot != node.frame.address) {
      at = node.alternative;
    } else if (node.caller != 0) {
      at = node.caller;
    } else {
      return stacks_[at];
    }
  }
  return nullptr;
}

void KnownStacks::add(const void* depth, std::shared_ptr<const KnownStack> stack) {
  const std::vector<Frame>& frames = stack->frames;
  const std::lock_guard lock(mutex_);
  if (nodes_.empty() || nodes_.size() + frames.size() > kMostNodes) {
    roots_.clear();
    stacks_.clear();
    nodes_.assign(1, {});
    // So that a reference to a link outlives the making of a node.
    nodes_.reserve(kMostNodes);
  }
  uint32_t at = 0;
  for (const Frame& frame : frames)
    at = nodeFor(at == 0 ? roots_[depth] : nodes_[at].caller, frame);
  stacks_[at] = std::move(stack);
}

uint32_t KnownStacks::nodeFor(uint32_t& first, const Frame& frame) {
  for (uint32_t at = first; at != 0; at = nodes_[at].alternative) {
    const Frame& known = nodes_[at].frame;
    if (known.slot == frame.slot && known.address == frame.address) return at;
  }
  nodes_.push_back({.frame = frame, .alternative = first});
  return first = static_cast<uint32_t>(nodes_.size() - 1);
}

}  // namespace clscope::recorder
