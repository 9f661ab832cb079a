// Preloaded into the ranks of an MPI job, to tell the recorder when they wait for each other.
// Without that, a rank that waits looks as busy as the one that it waits for.
//
// The implementations' binary interfaces differ, but every argument of these functions is an int or
// a pointer, which can be passed on unread. So this needs no MPI to build, and serves them all.
#include <dlfcn.h>
#include <link.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "shared/platform.h"
#include "shared/rank-waits.h"

namespace clscope::mpi {
namespace {

using Word = uintptr_t;
// MPI_Sendrecv has the most arguments. Those beyond a function's own are ignored by it.
using Function = int (*)(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);

// A program can make millions of calls a second that return at once, and those are no waits.
constexpr int64_t kShortestWaitNs = 5000;
constexpr int kMpiSuccess = 0;

bool isOurs(const void* code) {
  Dl_info theirs{};
  Dl_info ours{};
  return dladdr(code, &theirs) != 0 && dladdr(&kShortestWaitNs, &ours) != 0 &&
         theirs.dli_fbase == ours.dli_fbase;
}

// mpi4py loads MPI privately, where RTLD_NEXT does not look.
void* findInEveryLibrary(const char* name) {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t /*size*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  for (const std::string& path : paths) {
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    void* found = library != nullptr ? dlsym(library, name) : nullptr;
    if (found != nullptr && !isOurs(found)) return found;
  }
  return nullptr;
}

void* find(const char* name) {
  void* next = dlsym(RTLD_NEXT, name);
  return next != nullptr ? next : findInEveryLibrary(name);
}

Function original(const char* name) {
  void* found = find(name);
  if (found == nullptr) {
    std::fprintf(stderr, "clscope: %s was called, but no MPI library is loaded.\n", name);
    std::abort();
  }
  return reinterpret_cast<Function>(found);
}

bool holdsEveryRank(Word communicator) {
  static const auto sizeOf = reinterpret_cast<int (*)(Word, int*)>(find("MPI_Comm_size"));
  static const long count = std::strtol(rankCount(), nullptr, 10);
  int size = 0;
  return sizeOf != nullptr && sizeOf(communicator, &size) == kMpiSuccess && size == count;
}

NoteRankWait findRecorder() {
  const char* path = std::getenv("CLSCOPE_RECORD_LAYER");
  void* recorder = path != nullptr ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (recorder == nullptr) return nullptr;
  return reinterpret_cast<NoteRankWait>(dlsym(recorder, "clscopeNoteRankWait"));
}

void note(const char* function, bool isMeeting, int64_t startNs, int64_t endNs) {
  if (!isMeeting && endNs - startNs < kShortestWaitNs) return;
  static const NoteRankWait noteWait = findRecorder();
  if (noteWait != nullptr) noteWait(function, isMeeting, startNs, endNs);
}

}  // namespace

// `isMeeting` is whether no rank of the job can return before every rank has made the call.
#define CLSCOPE_WAIT(name, isMeeting)                                                        \
  extern "C" [[gnu::visibility("default")]] int name(Word a, Word b, Word c, Word d, Word e, \
                                                     Word f, Word g, Word h, Word i, Word j, \
                                                     Word k, Word l) {                       \
    static const Function call = original(#name);                                            \
    const int64_t startNs = monotonicNs();                                                   \
    const int status = call(a, b, c, d, e, f, g, h, i, j, k, l);                             \
    const int64_t endNs = monotonicNs();                                                     \
    note(#name, status == kMpiSuccess && (isMeeting), startNs, endNs);                       \
    return status;                                                                           \
  }

CLSCOPE_WAIT(MPI_Barrier, holdsEveryRank(a))
CLSCOPE_WAIT(MPI_Allreduce, static_cast<int>(c) > 0 && holdsEveryRank(f))
CLSCOPE_WAIT(MPI_Allgather, false)
CLSCOPE_WAIT(MPI_Allgatherv, false)
CLSCOPE_WAIT(MPI_Alltoall, false)
CLSCOPE_WAIT(MPI_Alltoallv, false)
CLSCOPE_WAIT(MPI_Alltoallw, false)
CLSCOPE_WAIT(MPI_Bcast, false)
CLSCOPE_WAIT(MPI_Exscan, false)
CLSCOPE_WAIT(MPI_Gather, false)
CLSCOPE_WAIT(MPI_Gatherv, false)
CLSCOPE_WAIT(MPI_Mprobe, false)
CLSCOPE_WAIT(MPI_Mrecv, false)
CLSCOPE_WAIT(MPI_Neighbor_allgather, false)
CLSCOPE_WAIT(MPI_Neighbor_allgatherv, false)
CLSCOPE_WAIT(MPI_Neighbor_alltoall, false)
CLSCOPE_WAIT(MPI_Neighbor_alltoallv, false)
CLSCOPE_WAIT(MPI_Neighbor_alltoallw, false)
CLSCOPE_WAIT(MPI_Probe, false)
CLSCOPE_WAIT(MPI_Recv, false)
CLSCOPE_WAIT(MPI_Reduce, false)
CLSCOPE_WAIT(MPI_Reduce_scatter, false)
CLSCOPE_WAIT(MPI_Reduce_scatter_block, false)
CLSCOPE_WAIT(MPI_Scan, false)
CLSCOPE_WAIT(MPI_Scatter, false)
CLSCOPE_WAIT(MPI_Scatterv, false)
CLSCOPE_WAIT(MPI_Send, false)
CLSCOPE_WAIT(MPI_Sendrecv, false)
CLSCOPE_WAIT(MPI_Sendrecv_replace, false)
CLSCOPE_WAIT(MPI_Ssend, false)
CLSCOPE_WAIT(MPI_Wait, false)
CLSCOPE_WAIT(MPI_Waitall, false)
CLSCOPE_WAIT(MPI_Waitany, false)
CLSCOPE_WAIT(MPI_Waitsome, false)
CLSCOPE_WAIT(MPI_Win_fence, false)
CLSCOPE_WAIT(MPI_Win_wait, false)

}  // namespace clscope::mpi
