#include "range-saver.h"

#include <algorithm>
#include <optional>

#include "launch-facts.h"

namespace clscope::recorder {
namespace {

// A fill's pattern is at most this long, so that it can be told from what the fill wrote.
constexpr size_t kLongestPattern = 128;

bool isOnDevice(const Access& access) { return access.buffer != kHostBuffer; }

// Absent once the program has released it.
std::optional<Whole> wholeOf(uint32_t buffer) {
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  if (const auto shared = recorder.memories.sharedOf(buffer)) {
    return Whole::of(shared->first, shared->second);
  }
  cl_mem object = recorder.memories.objects.findHeld(
      [&](const Memory& memory) { return memory.buffer == buffer; });
  lock.unlock();
  if (object == nullptr) return std::nullopt;
  // An image may lie in a buffer, whose bytes the accesses then count.
  while (auto* const parent =
             info<cl_mem>(driver.clGetMemObjectInfo, object, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    object = parent;
  }
  return Whole::of(object);
}

bool downloads(CommandType type) { return type == CommandType::kRead || type == CommandType::kMap; }

}  // namespace

void writeCaptured(const Bytes& fields) {
  Recorder& recorder = Recorder::instance();
  const Lock lock = recorder.lock();
  recorder.journal.launch(fields);
}

std::string RangeSaver::beforeCommand(cl_command_queue queue, CommandType type,
                                      const Shape& shape) {
  if (shape.usesUnknownMemory) return "it uses memory that clscope did not see allocated";
  if (queues_.insert(queue).second) driver.clRetainCommandQueue(queue);
  launch_.clear();
  dataFile_.clear();
  Copies copies(queue, {});
  std::string problem;
  for (const Access& access : shape.accesses) {
    if (problem.empty() && isOnDevice(access) && !memories_.contains(access.buffer)) {
      const bool overwrites = type != CommandType::kMap && !access.reads && !access.assumed;
      problem = saveMemory(copies, access, !overwrites);
    }
  }
  if (problem.empty() && downloads(type)) {
    dataFile_ = copyTransferred(copies, shape, false, SIZE_MAX);
  }
  copies.await();
  if (problem.empty()) problem = copies.problem();
  if (problem.empty() && shape.launched != nullptr) problem = describeLaunch(queue, shape.launched);
  return problem;
}

std::string RangeSaver::afterCommand(cl_command_queue queue, CommandType type, const Shape& shape) {
  Copies copies(queue, {});
  const bool uploads = type == CommandType::kWrite || type == CommandType::kUnmap;
  if (uploads || type == CommandType::kFill) {
    dataFile_ = copyTransferred(copies, shape, true, uploads ? SIZE_MAX : kLongestPattern);
  }
  copies.await();

  Bytes fields;
  fields.put(Captured::kCommand, type, shape.hostMemory == HostMemory::kPinned);
  fields.putText(shape.name);
  fields.putText(dataFile_);
  fields.putText(shape.fillColour);
  fields.put(static_cast<uint32_t>(std::ranges::count_if(shape.accesses, isOnDevice)));
  for (const Access& access : shape.accesses) {
    if (!isOnDevice(access)) continue;
    fields.put(access.buffer, access.offset, access.bytes, access.reads, access.writes,
               access.assumed, access.argument);
    Saved& saved = memories_.at(access.buffer);
    if (downloads(type) && access.bytes == saved.whole.bytes) saved.writtenOn = nullptr;
    if (access.writes && !uploads && !downloads(type)) saved.writtenOn = queue;
  }
  fields.put(shape.launched != nullptr);
  if (shape.launched != nullptr) {
    shape.range.writeTo(fields);
    fields.append(launch_.view());
  }
  writeCaptured(fields);
  return copies.problem();
}

std::string RangeSaver::finish() {
  std::string problem;
  for (const auto& [buffer, saved] : memories_) {
    if (saved.writtenOn == nullptr || !wholeOf(buffer)) continue;
    Copies copies(saved.writtenOn, {});
    Bytes fields;
    fields.put(Captured::kLastContents, buffer);
    fields.putText(copies.add(saved.whole, 0, saved.whole.bytes));
    copies.await();
    if (problem.empty()) problem = copies.problem();
    writeCaptured(fields);
  }
  for (cl_command_queue queue : queues_) driver.clReleaseCommandQueue(queue);
  return problem;
}

std::string RangeSaver::saveMemory(Copies& copies, const Access& access, bool needsContents) {
  const std::optional<Whole> whole = wholeOf(access.buffer);
  if (!whole) return "it uses memory that the program has released";
  memories_[access.buffer].whole = *whole;
  Bytes fields;
  fields.put(Captured::kMemory, access.buffer);
  whole->writeTo(fields);
  const bool isNeeded = needsContents || access.bytes < whole->bytes;
  fields.putText(isNeeded ? copies.add(*whole, 0, whole->bytes) : "");
  writeCaptured(fields);
  return {};
}

std::string RangeSaver::describeLaunch(cl_command_queue queue, cl_kernel handle) {
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  const Kernel* known = recorder.kernels.find(handle);
  if (known == nullptr) return "clscope did not see its kernel made";
  const Kernel kernel = *known;
  lock.unlock();

  const auto [program, isNew] = programs_.try_emplace(kernel.program, programs_.size());
  if (isNew) {
    Bytes fields;
    fields.put(Captured::kProgram);
    if (std::string problem = describeProgram(fields, handle, kernel, queue); !problem.empty()) {
      return problem;
    }
    writeCaptured(fields);
  }
  launch_.put(program->second);
  bool isAliased = false;
  const std::string problem =
      describeArguments(launch_, handle, kernel, [&](const Whole& whole, const Memory& memory) {
        isAliased |= whole.isImage() && memory.parent;
        return memory.buffer;
      });
  return isAliased ? "it takes an image that lies in another object's memory" : problem;
}

// From the first byte that the command reads or writes on the device to the last.
std::string RangeSaver::copyTransferred(Copies& copies, const Shape& shape, bool isWritten,
                                        size_t most) {
  const Saved* saved = nullptr;
  uint64_t start = UINT64_MAX;
  uint64_t end = 0;
  for (const Access& access : shape.accesses) {
    if (!isOnDevice(access) || access.writes != isWritten) continue;
    saved = &memories_.at(access.buffer);
    start = std::min(start, access.offset);
    end = std::max(end, access.offset + access.bytes);
  }
  // A call whose range lies outside its buffer is about to be refused.
  if (saved == nullptr || end <= start || end > saved->whole.bytes) return {};
  return copies.add(saved->whole, start, std::min<uint64_t>(end - start, most));
}

}  // namespace clscope::recorder
