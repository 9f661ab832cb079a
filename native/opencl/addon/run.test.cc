// Runs plans on PoCL with a reader beside them, for the sanitizers to watch.
#include <algorithm>
#include <future>
#include <string>

#include "opencl/addon/collector.h"
#include "shared/testing/check.h"

using namespace clscope;

// The driver's compiler leaks, and its own locking is not visible to the thread sanitizer.
extern "C" __attribute__((visibility("default"))) const char* __asan_default_options() {
  return "detect_leaks=0";
}
extern "C" __attribute__((visibility("default"))) const char* __tsan_default_options() {
  return "ignore_noninstrumented_modules=1:detect_deadlocks=0:report_mutex_bugs=0";
}

namespace {

constexpr AfterEnqueue kNothing = AfterEnqueue::kNothing;

std::shared_ptr<Context> poclContext() {
  for (cl_platform_id platform : listPlatforms()) {
    if (queryText(cl().clGetPlatformInfo, platform, CL_PLATFORM_NAME).find("Portable") == 0) {
      return std::make_shared<Context>(std::vector{listDevices(platform).at(0)});
    }
  }
  throw std::runtime_error("PoCL is not installed");
}

struct Fixture {
  Fixture(HostMemory hostMemory, bool outOfOrder) : plan(context, hostMemory) {
    const std::string source = "kernel void add(global int* a) { a[0]++; }";
    const auto program = std::make_shared<Program>(context, Program::Form::kSource,
                                                   Bytes(source.begin(), source.end()), "");
    CHECK(program->buildStatus() == CL_SUCCESS);
    CHECK(program->describeKernels().at(0).name == "add");
    plan.addQueue(0, outOfOrder);
    plan.addQueue(0, false);
    plan.useMemory(counter, Plan::Use::kChangesHost);
    const Place whole{&plan.useMemory(counter, Plan::Use::kChangesDevice), 0, sizeof(int), {}, {}};
    plan.addOperation(launchOperation(plan.useKernel(program, "add"),
                                      {Argument::of(counter->handle())}, {{1}, {}, {}}));
    plan.addOperation(readOperation(whole, whole.memory->host(hostMemory)));
    plan.addOperation(userEventOperation({1'000'000, CL_COMPLETE}));
    plan.addOperation(mapOperation(whole, CL_MAP_READ, plan.mappingsOf(whole)));
    plan.addOperation(copyOperation(whole, whole));
  }

  // Each command waits for the one before it, and for the first.
  void chain(uint32_t operation, uint32_t queue) {
    const auto count = static_cast<uint32_t>(plan.commands().size());
    const std::array<uint32_t, 2> waits{count - 1, 0};
    plan.addCommand(operation, operation == kGate ? Plan::kNoQueue : queue,
                    count % 7 == 0 ? AfterEnqueue::kFlush : kNothing, waits.data(),
                    std::min(count, 2U));
  }

  [[nodiscard]] int count() const {
    int value = 0;
    counter->readHost(0, reinterpret_cast<uint8_t*>(&value), sizeof value);
    return value;
  }

  static constexpr uint32_t kAdd = 0, kRead = 1, kGate = 2, kMap = 3, kOverlappingCopy = 4;
  std::shared_ptr<Context> context = poclContext();
  std::shared_ptr<Memory> counter = std::make_shared<Memory>(context, sizeof(int), sizeof(int));
  Plan plan;
};

void streamsEveryCommandOnce(HostMemory hostMemory, Collector::Mode mode) {
  constexpr uint32_t kLaunches = 300;
  Fixture fixture(hostMemory, true);
  fixture.chain(Fixture::kAdd, 0);
  fixture.chain(Fixture::kGate, 0);
  for (uint32_t i = 1; i < kLaunches; i++) fixture.chain(Fixture::kAdd, i % 2);
  fixture.chain(Fixture::kRead, 0);
  fixture.chain(Fixture::kMap, 1);

  CaptureLog log;
  const RunSettings settings{3, true, std::nullopt, mode};
  auto run = std::async(std::launch::async, [&] { return fixture.plan.run(settings, log); });
  std::vector<int> timesFinished;
  for (bool isLast = false; !isLast;) {
    isLast = run.wait_for(std::chrono::milliseconds(1)) == std::future_status::ready;
    const Batch batch = log.take();
    timesFinished.resize(timesFinished.size() + batch.enqueueStarts.size());
    for (const FinishedCommand& finished : batch.finished) {
      CHECK(finished.outcome.status == CL_COMPLETE);
      timesFinished.at(finished.command)++;
    }
  }
  CHECK(run.get().size() == settings.repeats);
  CHECK(timesFinished == std::vector<int>(settings.repeats * fixture.plan.commands().size(), 1));
  CHECK(fixture.count() == kLaunches);
}

void takesTurnsWhenTheQueueIsEmpty() {
  constexpr uint32_t kLaunches = 2100;
  Fixture fixture(HostMemory::kPageable, false);
  for (uint32_t i = 0; i < kLaunches; i++)
    fixture.plan.addCommand(Fixture::kAdd, 0, AfterEnqueue::kFinish, nullptr, 0);
  CaptureLog log;
  fixture.plan.run({5, true, std::nullopt, Collector::Mode::kTakeTurns}, log);
  const Batch batch = log.take();
  CHECK(batch.finished.size() == size_t{5} * kLaunches);
  CHECK(std::any_of(batch.calls.begin(), batch.calls.end(),
                    [](const CallRecord& call) { return call.call == HostCall::kCollect; }));
}

void takesNoTurnWhileACommandIsPending() {
  Fixture gated(HostMemory::kPageable, false);
  CaptureLog log;
  Collector collector(gated.plan, log, Collector::Mode::kTakeTurns);
  const Owned<cl_event> gate = CL_CREATE(clCreateUserEvent, gated.context->handle());
  cl_event waits = gate.get();
  cl_event marker = nullptr;
  cl_command_queue queue = gated.plan.queues()[0].handle.get();
  CL_CALL(clEnqueueMarkerWithWaitList, queue, 1, &waits, &marker);
  collector.add(0, marker, {0, 0});
  // A clFinish here would never return.
  collector.collectIfDrained();
  CHECK(log.take().calls.empty());
  CL_CALL(clSetUserEventStatus, waits, CL_COMPLETE);
  CL_CALL(clFinish, queue);
}

void emptiesTheQueuesWhenACallFails() {
  Fixture fixture(HostMemory::kPageable, false);
  for (const uint32_t operation :
       {Fixture::kGate, Fixture::kAdd, Fixture::kRead, Fixture::kOverlappingCopy}) {
    fixture.chain(operation, 0);
  }
  CaptureLog log;
  std::optional<size_t> blamed;
  try {
    fixture.plan.run({}, log);
  } catch (const CallError& error) {
    blamed = error.operation;
  }
  CHECK(blamed == Fixture::kOverlappingCopy);
  CHECK(log.take().finished.size() == 3);
  CHECK(fixture.count() == 1);
}

}  // namespace

int main() {
  streamsEveryCommandOnce(HostMemory::kPageable, Collector::Mode::kPoll);
  streamsEveryCommandOnce(HostMemory::kPinned, Collector::Mode::kWait);
  streamsEveryCommandOnce(HostMemory::kPageable, Collector::Mode::kLazy);
  takesTurnsWhenTheQueueIsEmpty();
  takesNoTurnWhileACommandIsPending();
  emptiesTheQueuesWhenACallFails();
}
