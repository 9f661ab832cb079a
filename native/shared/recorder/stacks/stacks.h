// Call stacks are written as addresses. Their names are looked up after the run.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <unordered_map>

#include "known-stacks.h"
#include "shared/recorder/journal.h"

namespace clscope::recorder {

struct TakenStack {
  // In the journal.
  uint32_t number;
  // It took less time than a reading of the clock would.
  bool wasQuick;
};

// This thread's stack. It may take the process's lock.
TakenStack takeStack(bool withPython);

// Writes each stack and module once. Not thread-safe.
class StackTable {
 public:
  explicit StackTable(Journal& journal) : journal_(journal) {}

  uint32_t numberOf(std::span<void* const> native, std::string_view pythonFrames);

  // It has a lock of its own.
  KnownStacks known;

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
