#include "outbox.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "shared/recorder/settings.h"

namespace clscope::recorder {
namespace {

constexpr size_t kBytesOfACall = 51;
// The program's threads may wait for the journal meanwhile.
constexpr size_t kEntriesInARecord = 256;

}  // namespace

void Outbox::add(const StreamCall& call, const HostCall& timed) {
  const std::lock_guard lock(adding_);
  calls_.put(call.function, call.isDuringCapture, call.thread, call.correlation, call.context,
             call.stream, call.event, timed.start, timed.end, timed.stack, timed.status);
}

void Outbox::deliver(const std::vector<cuda::Work>& work) {
  const std::lock_guard lock(delivering_);
  {
    const std::lock_guard swapping(adding_);
    std::swap(calls_, leaving_);
  }
  const std::string_view calls = leaving_.view();
  for (size_t at = 0; at < calls.size(); at += kEntriesInARecord * kBytesOfACall) {
    write(RecordKind::kCudaCalls, calls.substr(at, kEntriesInARecord * kBytesOfACall));
  }
  for (size_t at = 0; at < work.size(); at += kEntriesInARecord) {
    writeWork(std::span(work).subspan(at, std::min(kEntriesInARecord, work.size() - at)));
  }
  leaving_.clear();
}

void Outbox::writeWork(std::span<const cuda::Work> all) {
  leaving_.clear();
  leaving_.put(now());
  for (const cuda::Work& work : all) {
    leaving_.put(work.kind, work.correlation, work.context, work.stream, work.start, work.end);
    if (work.kind == cuda::Work::kKernel) {
      leaving_.put(numberOfName(work.name));
      for (size_t axis = 0; axis < 3; axis++) leaving_.put(work.grid[axis], work.block[axis]);
    } else {
      leaving_.put(work.bytes, work.route[0], work.route[1], work.route[2]);
    }
  }
  write(RecordKind::kCudaWork, leaving_.view());
}

uint32_t Outbox::numberOfName(const char* mangled) {
  const auto [entry, isNew] = names_.try_emplace(mangled, names_.size());
  if (!isNew) return entry->second;
  std::string name = mangled != nullptr ? mangled : "kernel";
  // Any other text would be taken for a type: "f" for float.
  if (name.starts_with("_Z")) {
    const std::unique_ptr<char, void (*)(void*)> plain(
        abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr), std::free);
    if (plain) name = plain.get();
  }
  Bytes fields;
  fields.putText(name);
  write(RecordKind::kCudaKernelName, fields.view());
  return entry->second;
}

void Outbox::write(RecordKind kind, std::string_view fields) {
  const Lock lock = process_.lock();
  process_.journal.countCommandsBefore();
  process_.journal.write(kind, fields);
}

}  // namespace clscope::recorder
