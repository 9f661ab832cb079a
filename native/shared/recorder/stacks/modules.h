#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace clscope::recorder {

// The executable, or a library. One that was not found holds no address.
struct Module {
  std::string name;    // As it was opened; empty for the executable.
  uintptr_t bias = 0;  // An address in memory, less the same in the file's symbols.
  uintptr_t start = 0;
  uintptr_t end = 0;

  [[nodiscard]] bool holds(const void* code) const {
    return reinterpret_cast<uintptr_t>(code) - start < end - start;
  }
  [[nodiscard]] std::string path() const;
};

// Neither takes the lock that dlopen holds while a library's constructors run, as dladdr would.
Module moduleAt(const void* code);
Module moduleNamed(std::string_view partOfName);

}  // namespace clscope::recorder
