#include "sweeper.h"

#include <pthread.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <ctime>
#include <utility>

namespace clscope::recorder {
namespace {

using namespace std::chrono_literals;

constexpr auto kSweepPeriod = 25ms;
constexpr auto kExitPatience = 2s;

// sem_clockwait would ignore changes of the date, but ThreadSanitizer does not understand it.
bool acquireWithin(sem_t& semaphore, std::chrono::nanoseconds patience) {
  const auto sinceEpoch = std::chrono::system_clock::now().time_since_epoch() + patience;
  const timespec deadline{.tv_sec = sinceEpoch / 1s, .tv_nsec = (sinceEpoch % 1s).count()};
  while (sem_timedwait(&semaphore, &deadline) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

}  // namespace

Sweeper::Sweeper(std::function<void(bool isLast)> sweep) : sweep_(std::move(sweep)) {
  sem_init(&asked_, 0, 0);
  sem_init(&ended_, 0, 0);

  // The thread inherits this mask, and so never takes a signal that was meant for the program.
  sigset_t all;
  sigset_t programs;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &programs);
  pthread_t thread{};
  const auto start = [](void* self) -> void* {
    static_cast<Sweeper*>(self)->run();
    return nullptr;
  };
  isRunning_ = pthread_create(&thread, nullptr, start, this) == 0;
  if (isRunning_) pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &programs, nullptr);
}

void Sweeper::finish() {
  if (!std::exchange(isRunning_, false)) return;
  sem_post(&asked_);
  acquireWithin(ended_, kExitPatience);
}

void Sweeper::run() {
  pthread_setname_np(pthread_self(), "clscope");
  while (!acquireWithin(asked_, kSweepPeriod)) sweep_(false);
  sweep_(true);
  sem_post(&ended_);
}

}  // namespace clscope::recorder
