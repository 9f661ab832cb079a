// A program gets an extension's functions from the driver by name, and its calls to them pass no
// layer. So the recorder answers with functions of its own, which know the driver's.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <utility>

#include "hooks.h"

namespace clscope::recorder {

// `kHook` takes the driver's function, and then the arguments.
template <auto kHook, typename = decltype(kHook)>
class Wrappers;

template <auto kHook, typename Result, typename... Arguments>
class Wrappers<kHook, Result (*)(Result (*)(Arguments...), Arguments...)> {
 public:
  // Null once every wrapper serves another driver.
  static void* around(void* function) {
    constexpr auto kWrappers = all(std::make_index_sequence<kMostDrivers>());
    for (size_t slot = 0; slot < kMostDrivers; ++slot) {
      void* taken = nullptr;
      if (wrapped[slot].compare_exchange_strong(taken, function) || taken == function) {
        return reinterpret_cast<void*>(kWrappers[slot]);
      }
    }
    return nullptr;
  }

 private:
  using Function = Result (*)(Arguments...);
  static constexpr size_t kMostDrivers = 8;

  template <size_t kSlot>
  static Result wrapper(Arguments... arguments) {
    return kHook(reinterpret_cast<Function>(wrapped[kSlot].load()), arguments...);
  }

  template <size_t... kSlots>
  static constexpr std::array<Function, kMostDrivers> all(
      std::index_sequence<kSlots...> /*slots*/) {
    return {wrapper<kSlots>...};
  }

  static inline std::array<std::atomic<void*>, kMostDrivers> wrapped{};
};

class Extensions {
 public:
  template <auto kHook>
  void add(std::string_view name) {
    wrappers_.emplace(name, Wrappers<kHook>::around);
  }

  // What the program is to get in place of the driver's function; null if there is nothing.
  [[nodiscard]] void* wrap(std::string_view name, void* function) const {
    const auto wrappers = wrappers_.find(name);
    return wrappers != wrappers_.end() ? wrappers->second(function) : nullptr;
  }

 private:
  std::map<std::string_view, void* (*)(void*)> wrappers_;
};

void hookQueueExtensions(Extensions& extensions);
void hookMemoryExtensions(Extensions& extensions);
void hookKernelExtensions(Extensions& extensions);
void hookUnifiedMemory(Extensions& extensions);

}  // namespace clscope::recorder
