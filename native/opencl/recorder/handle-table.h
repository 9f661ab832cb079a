#pragma once

#include <cstdint>
#include <memory>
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

// For objects that a program can ask for again after it has released them: a kernel's program, an
// event's queue, a sub-buffer's parent. An entry lasts for as long as anything else points to it.
template <typename Handle, typename Value>
class SharedHandleTable {
 public:
  std::shared_ptr<Value> add(Handle handle, std::shared_ptr<Value> value) {
    if (entries_.size() >= pruneAt_) {
      std::erase_if(entries_, [](const auto& entry) { return entry.second.value.expired(); });
      pruneAt_ = 2 * entries_.size() + 1;
    }
    entries_.insert_or_assign(handle, Entry{value, value});
    return value;
  }

  // Keeps the program's count of references.
  void replace(Handle handle, const std::shared_ptr<Value>& value) {
    Entry& entry = entries_[handle];
    entry = {value, value, entry.references};
  }

  std::shared_ptr<Value> find(Handle handle) const {
    const auto entry = entries_.find(handle);
    return entry == entries_.end() ? nullptr : entry->second.value.lock();
  }

  // Any that the program still holds and that matches; null if there is none.
  template <typename Matches>
  Handle findHeld(Matches matches) const {
    for (const auto& [handle, entry] : entries_) {
      if (entry.held && matches(*entry.held)) return handle;
    }
    return nullptr;
  }

  void retain(Handle handle) {
    const auto entry = entries_.find(handle);
    if (entry == entries_.end()) return;
    entry->second.held = entry->second.value.lock();
    ++entry->second.references;
  }

  // Whether that was the program's last reference.
  bool release(Handle handle) {
    const auto entry = entries_.find(handle);
    if (entry == entries_.end() || !entry->second.held || --entry->second.references > 0) {
      return false;
    }
    entry->second.held.reset();
    return true;
  }

 private:
  struct Entry {
    std::weak_ptr<Value> value;
    std::shared_ptr<Value> held;
    uint64_t references = 1;
  };
  std::unordered_map<Handle, Entry> entries_;
  size_t pruneAt_ = 0;
};

}  // namespace clscope::recorder
