#include "named-ranges.h"

#include <algorithm>

#include "part.h"

namespace clscope::recorder {

uint64_t NamedRanges::begin(Domain domain, std::string_view name) {
  const uint64_t id = ++lastId_;
  const HostTime start = now();
  if (isInPart(start)) {
    firstInPart_ = std::min(firstInPart_, id);
    lastInPart_ = id;
    writeBegin(id, journal_.thisThread(), start, domain, name);
  } else if (start < settings().from) {
    early_.emplace(id, Early{journal_.thisThread(), start, domain, std::string(name)});
  }
  return id;
}

void NamedRanges::end(uint64_t id) {
  const HostTime end = now();
  if (const auto entry = early_.extract(id)) {
    const auto& [thread, start, domain, name] = entry.mapped();
    if (!reachesPart(start, end)) return;
    writeBegin(id, thread, start, domain, name);
  } else if (id < firstInPart_ || id > lastInPart_) {
    return;
  }
  fields_.clear();
  fields_.put(id, end);
  journal_.write(RecordKind::kRangeEnd, fields_.view());
}

int NamedRanges::push(Domain domain, std::string_view name) {
  auto& stack = stacks_[{journal_.thisThread(), domain}];
  stack.push_back(begin(domain, name));
  return static_cast<int>(stack.size()) - 1;
}

int NamedRanges::pop(Domain domain) {
  auto& stack = stacks_[{journal_.thisThread(), domain}];
  if (stack.empty()) return -1;
  end(stack.back());
  stack.pop_back();
  return static_cast<int>(stack.size());
}

void NamedRanges::writeBegin(uint64_t id, uint32_t thread, HostTime start, Domain domain,
                             std::string_view name) {
  fields_.clear();
  fields_.put(id, thread, start);
  fields_.putText(domain != nullptr ? std::string_view(*domain) : "");
  fields_.putText(name);
  journal_.write(RecordKind::kRangeBegin, fields_.view());
}

}  // namespace clscope::recorder
