#include "collector.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <utility>

#include "shared/recorder/settings.h"

namespace clscope::recorder {
namespace {

constexpr size_t kBatch = 64;
constexpr size_t kTireless = std::numeric_limits<size_t>::max();
constexpr CommandId kLastId = std::numeric_limits<CommandId>::max();
// How many unfinished commands of an out-of-order queue one sweep looks past.
constexpr size_t kOutOfOrderPatience = 256;

auto firstFrom(Queue& queue, CommandId id) {
  const auto first = queue.pending.begin() + static_cast<ptrdiff_t>(queue.firstOpen);
  if (first == queue.pending.end() || first->id >= id) return first;
  return std::ranges::lower_bound(first, queue.pending.end(), id, {}, &PendingCommand::id);
}

PendingCommand* findPending(Queue& queue, CommandId id) {
  const auto command = firstFrom(queue, id);
  return command != queue.pending.end() && command->id == id && !command->done ? &*command
                                                                               : nullptr;
}

void markDone(Queue& queue, PendingCommand& command) {
  command.done = true;
  ++queue.doneCount;
  if (command.event != nullptr) queue.retired.push_back(command.event);
  auto& pending = queue.pending;
  while (queue.firstOpen < pending.size() && pending[queue.firstOpen].done) ++queue.firstOpen;
  // Not only from the front: one stuck command must not keep the millions that overtook it.
  if (8 * queue.doneCount > 7 * pending.size()) {
    std::erase_if(pending, [](const PendingCommand& each) { return each.done; });
    queue.doneCount = queue.firstOpen = 0;
  }
}

void releaseRetired(Lock& lock, Queue& queue) {
  while (queue.readerCount == 0 && !queue.retired.empty()) {
    std::array<cl_event, kBatch> events;
    const size_t count = std::min(kBatch, queue.retired.size());
    const size_t kept = queue.retired.size() - count;
    std::copy_n(&queue.retired[kept], count, events.begin());
    queue.retired.resize(kept);
    lock.unlock();
    // Oldest first, which lets the driver's allocator join their blocks again.
    for (size_t i = 0; i < count; ++i) driver.clReleaseEvent(events[i]);
    lock.lock();
  }
}

// Asked for the status of an unfinished event, AMD's driver flushes its queue. Asked for a time, it
// does not. A command that failed has no times either, and is found by the program's next wait.
bool mayHaveFinished(cl_event event) {
  cl_ulong end = 0;
  return driver.clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof(end), &end,
                                        nullptr) == CL_SUCCESS;
}

}  // namespace

PendingCommand& Collector::add(const std::shared_ptr<Queue>& queue, CommandId id, cl_event event) {
  if (!std::exchange(queue->isListed, true)) busyQueues_.push_back(queue);
  PendingCommand& command = queue->pending.emplace_back();
  command.id = id;
  command.event = event;
  return command;
}

void Collector::resolve(Queue& queue, CommandId id, cl_event event) {
  PendingCommand* command = findPending(queue, id);
  if (command == nullptr) return;
  command->event = event;
  if (event == nullptr) markDone(queue, *command);
}

void Collector::collect(Lock& lock, const CommandSpan& span) {
  if (span.queue) {
    read(lock, span, Expecting::kFinished, kTireless);
    span.queue->wasEmptied |= span.queue->pending.empty();
  }
  readImplied(lock);
}

void Collector::announce(const CommandSpan& span, cl_int status, HostTime seenAt) {
  if (!span.queue) return;
  // A failed command tells nothing of the others.
  const auto first = firstFrom(*span.queue, status == CL_COMPLETE ? span.first : span.last);
  for (auto command = firstFrom(*span.queue, span.last + 1); command != first;) {
    if ((--command)->announcedAt > 0) return;
    command->announcedAt = seenAt;
    if (command->done || command->event == nullptr) continue;
    journal_.finished(command->id, status, seenAt);
  }
}

void Collector::sweep(Lock& lock, bool thorough) {
  std::erase_if(busyQueues_, [](const std::shared_ptr<Queue>& queue) {
    queue->isListed = !queue->pending.empty();
    return !queue->isListed;
  });
  for (const auto& queue : std::vector(busyQueues_)) {
    // A queue that the program keeps finishing is left to it: on NVIDIA, reading events beside a
    // thread that enqueues costs it five times what reading them after its clFinish does.
    if (!std::exchange(queue->wasEmptied, false) || thorough) sweepQueue(lock, queue, thorough);
  }
}

void Collector::sweepQueue(Lock& lock, const std::shared_ptr<Queue>& queue, bool thorough) {
  if (queue->pending.empty()) return;
  // What is enqueued from now on is left to the next sweep, so that this one ends.
  const CommandId last = queue->pending.back().id;
  read(lock, {queue, 0, last}, Expecting::kAnything, 0);
  if (queue->outOfOrder && thorough) {
    read(lock, {queue, 0, last}, Expecting::kAnything, kTireless);
  } else if (queue->outOfOrder) {
    queue->sweepFrom =
        read(lock, {queue, queue->sweepFrom, last}, Expecting::kAnything, kOutOfOrderPatience)
            .value_or(0);
  }
  readImplied(lock);
}

std::optional<CommandId> Collector::read(Lock& lock, const CommandSpan& span, Expecting expecting,
                                         size_t patience) {
  struct Reading {
    CommandId id;
    cl_event event;
    bool isSafeToAsk;
  };
  std::array<Reading, kBatch> batch;
  std::array<Finished, kBatch> finished;
  Queue& queue = *span.queue;
  std::optional<CommandId> gaveUpAt;

  for (CommandId from = span.first; !gaveUpAt && from != kLastId;) {
    size_t count = 0;
    for (auto command = firstFrom(queue, from);
         command != queue.pending.end() && command->id <= span.last && count < kBatch; ++command) {
      if (command->done || command->event == nullptr) continue;
      batch[count].id = command->id;
      batch[count].isSafeToAsk =
          expecting == Expecting::kFinished || command->announcedAt > 0 || !queue.isProfiled;
      batch[count++].event = command->event;
    }
    if (count == 0) break;
    from = batch[count - 1].id + 1;

    // Two threads may read one event at once; the first to come back writes it.
    ++queue.readerCount;
    lock.unlock();
    size_t finishedCount = 0;
    for (size_t i = 0; i < count && !gaveUpAt; ++i) {
      if ((batch[i].isSafeToAsk || mayHaveFinished(batch[i].event)) &&
          readOutcome(driver, batch[i].event, queue.stamps, finished[finishedCount].outcome)) {
        finished[finishedCount++].command = batch[i].id;
      } else if (patience-- == 0) {
        gaveUpAt = batch[i].id;
      }
    }
    const HostTime seenAt = now();
    lock.lock();
    --queue.readerCount;

    write(span.queue, std::span(finished).first(finishedCount), seenAt);
    releaseRetired(lock, queue);
  }
  return gaveUpAt;
}

void Collector::write(const std::shared_ptr<Queue>& queue, std::span<Finished> finished,
                      HostTime seenAt) {
  size_t newCount = 0;
  for (Finished& each : finished) {
    PendingCommand* command = findPending(*queue, each.command);
    if (command == nullptr) continue;
    // A failed command tells nothing of the others.
    const bool isComplete = each.outcome.status == CL_COMPLETE;
    if (isComplete) std::ranges::move(command->after, std::back_inserter(implied_));
    command->after.clear();
    Finished& kept = finished[newCount++];
    if (&kept != &each) kept = each;
    kept.seenAt = command->announcedAt > 0 ? command->announcedAt : seenAt;
    markDone(*queue, *command);
    // Rusticl can report a command complete a moment before those ahead of it.
    if (!queue->outOfOrder && isComplete &&
        firstFrom(*queue, 0) != firstFrom(*queue, each.command)) {
      announce({queue, 0, each.command}, CL_COMPLETE, seenAt);
    }
  }
  journal_.finished(finished.first(newCount));
}

void Collector::readImplied(Lock& lock) {
  while (!implied_.empty()) {
    const uint64_t position = impliedRead_;
    read(lock, CommandSpan(implied_.front()), Expecting::kFinished, kTireless);
    if (position == impliedRead_) {
      implied_.pop_front();
      ++impliedRead_;
    }
  }
}

}  // namespace clscope::recorder
