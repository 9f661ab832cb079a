#include "launch-capture.h"

#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "launch-facts.h"
#include "wanted.h"

namespace clscope::recorder {

std::unique_ptr<LaunchCapture> LaunchCapture::begin(cl_command_queue queue, cl_kernel handle,
                                                    const Range& range, WaitList waits) {
  static const std::vector<WantedLaunch>& launches = wanted().launches;
  if (launches.empty()) return nullptr;
  Recorder& recorder = Recorder::instance();
  Lock lock = recorder.lock();
  const Kernel* known = recorder.kernels.find(handle);
  if (known == nullptr || !known->isWanted) return nullptr;
  static auto* const counts = new std::map<std::string, uint64_t>();
  const uint64_t number = ++(*counts)[known->name];
  const auto launch = std::ranges::find_if(launches, [&](const WantedLaunch& each) {
    return each.number == number && each.kernel == asWritten(known->name);
  });
  if (launch == launches.end()) return nullptr;
  const Kernel kernel = *known;
  lock.unlock();
  // Only one process can make the folder.
  const std::string claim = savedFolder() + "launch-" + std::to_string(launch->index);
  if (mkdir(claim.c_str(), S_IRWXU) != 0) return nullptr;

  auto capture = std::make_unique<LaunchCapture>(launch->index, queue, waits);
  capture->describe(queue, handle, kernel, range);
  return capture;
}

void LaunchCapture::describe(cl_command_queue queue, cl_kernel handle, const Kernel& kernel,
                             const Range& range) {
  problem_ = describeProgram(launch_, handle, kernel, queue);
  if (!problem_.empty()) return;
  range.writeTo(launch_);
  std::map<const void*, uint32_t> numbers;
  Bytes memories;
  problem_ = describeArguments(launch_, handle, kernel, [&](const Whole& whole, const Memory&) {
    const auto [entry, isNew] = numbers.try_emplace(whole.key(), numbers.size());
    if (isNew) {
      whole.writeTo(memories);
      memories.putText(copies_.add(whole, 0, whole.bytes));
    }
    return entry->second;
  });
  if (problem_.empty()) problem_ = copies_.problem();
  launch_.put(static_cast<uint32_t>(numbers.size()));
  launch_.append(memories.view());
}

void LaunchCapture::commit(Journal& journal) const {
  Bytes fields;
  fields.put(Captured::kLaunch, index_, journal.commandCount());
  fields.putText(problem_);
  if (problem_.empty()) fields.append(launch_.view());
  journal.launch(fields);
}

}  // namespace clscope::recorder
