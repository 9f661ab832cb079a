#pragma once

#include <cstdint>
#include <unordered_map>
#include <utility>

namespace clscope::recorder {

// What the recorder knows of each OpenCL object, for as long as the program holds a reference.
// Release an entry before the driver's object, whose address another thread may get at once.
template <typename Handle, typename Value>
class HandleTable {
 public:
  Value& add(Handle handle, Value value) {
    return entries_.insert_or_assign(handle, Entry{std::move(value)}).first->second.value;
  }

  Value* find(Handle handle) {
    const auto entry = entries_.find(handle);
    return entry == entries_.end() ? nullptr : &entry->second.value;
  }

  void retain(Handle handle) {
    const auto entry = entries_.find(handle);
    if (entry != entries_.end()) ++entry->second.references;
  }

  void release(Handle handle) {
    const auto entry = entries_.find(handle);
    if (entry != entries_.end() && --entry->second.references == 0) entries_.erase(entry);
  }

 private:
  struct Entry {
    Value value;
    uint64_t references = 1;
  };
  std::unordered_map<Handle, Entry> entries_;
};

}  // namespace clscope::recorder
