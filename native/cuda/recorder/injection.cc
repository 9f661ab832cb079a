// As it starts, NVIDIA's driver opens the library that CUDA_INJECTION64_PATH names, and calls it.
#include <unistd.h>

#include <cstdlib>
#include <exception>

#include "calls.h"
#include "shared/recorder/settings.h"
#include "shared/recorder/stacks/modules.h"
#include "shared/recorder/sweeper.h"

namespace clscope::recorder {
namespace {

// Some 1,200 launches.
constexpr size_t kBufferBytes = size_t{256} << 10;

// Never destroyed: the driver calls back until the process is gone.
Outbox* outbox = nullptr;
CudaCalls* calls = nullptr;
Sweeper* sweeper = nullptr;
// CUDA does not survive a fork, and neither does the sweeper's thread.
pid_t owner = 0;

// A process can have only one, and PyTorch brings its own.
std::string cuptiToOpen() {
  const Module loaded = moduleNamed("/libcupti.so");
  return loaded.end != 0 ? loaded.name : variable("CLSCOPE_RECORD_CUPTI");
}

void sweep(const cuda::Cupti& cupti, bool isLast) {
  static bool hasPartEnded = false;
  if (now() >= settings().until && !std::exchange(hasPartEnded, true)) cupti.traceWork(false);
  cupti.flush(isLast);
  outbox->deliver({});
}

void start(Process& process, const std::string& library) {
  cuda::cu();
  outbox = new Outbox(process);
  const cuda::Cupti& cupti = cuda::Cupti::open(
      library, {[] { return static_cast<uint64_t>(now()); },
                [](uint32_t function, const cuda::Call& call) { calls->onCall(function, call); },
                [](const std::vector<cuda::Work>& work) { outbox->deliver(work); }, kBufferBytes});
  calls = new CudaCalls(process, *outbox, cupti);
  calls->listen();
  sweeper = new Sweeper([&cupti](bool isLast) { sweep(cupti, isLast); });
  owner = getpid();
  std::atexit([] {
    if (getpid() == owner) sweeper->finish();
  });
}

void tell(Process& process, Notice notice, std::string_view detail) {
  const Lock lock = process.lock();
  process.journal.notice(notice, detail);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  // NVIDIA's OpenCL driver calls this too, and CUPTI sees nothing of it.
  const Module caller = moduleAt(__builtin_return_address(0));
  if (settings().folder.empty() || caller.name.find("opencl") != std::string::npos) return 1;
  static std::atomic<bool> isTaken = false;
  if (isTaken.exchange(true)) return 1;

  Process& process = Process::instance();
  {
    const Lock lock = process.lock();
    process.journal.write(RecordKind::kLoaded, {});
  }
  const std::string library = cuptiToOpen();
  try {
    if (library.empty()) {
      tell(process, Notice::kNoCupti, "");
    } else {
      start(process, library);
    }
  } catch (const std::exception& error) {
    tell(process, Notice::kCuptiRefused, library + ": " + error.what());
  }
  return 1;
}

}  // namespace clscope::recorder
