// Call stacks are written as addresses. Their names are looked up after the run.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_map>

#include "opencl/recorder/journal.h"

namespace clscope::recorder {

// Loads the unwinder. Gives false where libunwind is missing, and a slower one stands in.
bool prepareStacks();

// This thread's stack, by its number in the journal. It takes the recorder's lock.
uint32_t takeStack(bool withPython);

// Writes each stack and module once. Not thread-safe.
class StackTable {
 public:
  explicit StackTable(Journal& journal) : journal_(journal) {}

  uint32_t numberOf(std::span<void* const> native, std::string_view pythonFrames);

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  uint32_t write(std::span<void* const> native, std::string_view pythonFrames);

  Journal& journal_;
  Bytes key_;
  std::unordered_map<std::string, uint32_t, Hash, std::equal_to<>> numbers_;
  std::map<std::string, uint32_t> modules_;
  uint32_t count_ = kNoStack;
};

}  // namespace clscope::recorder
