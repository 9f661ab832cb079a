#include "cuda/addon/plan.h"

#include <map>

namespace clscope::cuda {

Plan::Plan(std::shared_ptr<Context> context, HostMemory hostMemory, size_t streamCount)
    : Schedule(hostMemory), context_(std::move(context)) {
  context_->enter();
  while (streams_.size() <= streamCount) streams_.push_back(createStream());
}

Function Plan::useFunction(const std::shared_ptr<Module>& module, const std::string& symbol) {
  modules_.insert(module);
  return module->function(symbol);
}

DevicePointer Plan::spareByte() {
  if (!spare_) spare_.emplace(context_, 1, 1);
  return spare_->pointer();
}

// A stream waits for an event as it was last recorded, so one can serve again after its last
// waiter.
void Plan::createEvents() {
  const std::vector<Command>& all = commands();
  std::vector<bool> isAwaited(all.size());
  const uint32_t* awaited = waits().data();
  for (const Command& command : all) {
    for (uint32_t i = 0; i < command.waitCount; i++, awaited++) {
      if (all[*awaited].queue != command.queue) isAwaited[*awaited] = true;
    }
  }
  eventsAfter_.resize(all.size());
  std::multimap<uint32_t, Event> freeAfter;
  for (uint32_t index = 0; index < all.size(); index++) {
    if (!isAwaited[index] && !all[index].isAwaitedByHost) continue;
    const bool isOneFree = !freeAfter.empty() && freeAfter.begin()->first <= index;
    eventsAfter_[index] = isOneFree ? freeAfter.extract(freeAfter.begin()).mapped()
                                    : events_.emplace_back(createEvent(kUntimedEvent)).get();
    if (!all[index].isAwaitedByHost) freeAfter.emplace(all[index].lastWaiter, eventsAfter_[index]);
  }
}

}  // namespace clscope::cuda
