#pragma once

#include <pthread.h>

#include <atomic>
#include <thread>

namespace clscope::recorder {

// The one `State` of a process: made on first use, and again in a forked child. Never destroyed.
template <typename State>
class PerProcess {
 public:
  static State& instance() {
    State* state = current.load(std::memory_order_acquire);
    if (state != nullptr) return *state;
    if (!isClaimed.exchange(true)) {
      [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, forgetParent);
      current = new State();
    }
    while ((state = current) == nullptr) std::this_thread::yield();
    return *state;
  }

  // Null in a process that has had no use for it.
  static State* existing() { return current; }

 private:
  friend State;
  PerProcess() = default;

  // The parent's is abandoned, not destroyed: a thread that no longer exists may have held it.
  static void forgetParent() {
    current = nullptr;
    isClaimed = false;
  }

  static inline std::atomic<State*> current = nullptr;
  static inline std::atomic<bool> isClaimed = false;
};

}  // namespace clscope::recorder
