#pragma once

#include <semaphore.h>

#include <functional>

namespace clscope::recorder {

// A thread that sweeps up the commands for which the program never waits. Never destroyed.
class Sweeper {
 public:
  explicit Sweeper(std::function<void(bool isLast)> sweep);

  // Has the thread sweep once more and end. It takes no lock and gives up after a while, because
  // the program may be calling exit() from a signal handler, in the middle of anything.
  void finish();

 private:
  void run();

  std::function<void(bool isLast)> sweep_;
  sem_t asked_{};
  sem_t ended_{};
  bool isRunning_ = false;
};

}  // namespace clscope::recorder
