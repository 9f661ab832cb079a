#pragma once

#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "journal.h"

namespace clscope::recorder {

// The spans that a program names. A domain is a name from `keep`, or null. Not thread-safe.
class NamedRanges {
 public:
  using Domain = const std::string*;

  explicit NamedRanges(Journal& journal) : journal_(journal) {}

  // The same text gives the same address, which stays good.
  const std::string* keep(std::string_view text) { return &*texts_.emplace(text).first; }

  // Any thread may end a range, by its id.
  uint64_t begin(Domain domain, std::string_view name);
  void end(uint64_t id);

  // Each thread has a stack of ranges in each domain. Both give the range's depth, from 0.
  int push(Domain domain, std::string_view name);
  int pop(Domain domain);

 private:
  struct Early {
    uint32_t thread;
    HostTime start;
    Domain domain;
    std::string name;
  };

  void writeBegin(uint64_t id, uint32_t thread, HostTime start, Domain domain,
                  std::string_view name);

  Journal& journal_;
  Bytes fields_;
  uint64_t lastId_ = 0;
  std::set<std::string, std::less<>> texts_;
  std::map<std::pair<uint32_t, Domain>, std::vector<uint64_t>> stacks_;
  // Begun before the recorded part, and written only if they reach it.
  std::unordered_map<uint64_t, Early> early_;
  // Ids rise, so those that were written lie between these two.
  uint64_t firstInPart_ = UINT64_MAX;
  uint64_t lastInPart_ = 0;
};

}  // namespace clscope::recorder
