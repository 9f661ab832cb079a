#include "shared/platform.h"

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <thread>

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace clscope {
namespace {

constexpr int kStandardOutput = 1;

std::atomic<bool> hasCrashed{false};
std::atomic<bool> crashWasReported{false};

void waitForCrashReport() {
  using std::chrono::milliseconds;
  constexpr milliseconds kStep{10};
  constexpr milliseconds kLongestWait{3000};
  constexpr milliseconds kTimeToLeaveThePipe{200};
  hasCrashed = true;
  for (milliseconds waited{0}; !crashWasReported && waited < kLongestWait; waited += kStep) {
    std::this_thread::sleep_for(kStep);
  }
  std::this_thread::sleep_for(kTimeToLeaveThePipe);
}

}  // namespace

#ifdef _WIN32

namespace {

LPTOP_LEVEL_EXCEPTION_FILTER previousFilter = nullptr;

LONG WINAPI onFault(EXCEPTION_POINTERS*) {
  waitForCrashReport();
  return EXCEPTION_EXECUTE_HANDLER;
}

}  // namespace

const char* loaderName() { return "OpenCL.dll"; }

void* openLibrary(const std::string& name) {
  if (HMODULE library = LoadLibraryA(name.c_str())) return library;
  throw std::runtime_error(name + ": Windows error " + std::to_string(GetLastError()));
}

void* findSymbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

void* allocatePages(size_t bytes) {
  return VirtualAlloc(nullptr, bytes, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
}

void freePages(void* pages, size_t) { VirtualFree(pages, 0, MEM_RELEASE); }

CrashDelay::CrashDelay() { previousFilter = SetUnhandledExceptionFilter(onFault); }
CrashDelay::~CrashDelay() { SetUnhandledExceptionFilter(previousFilter); }

#else

namespace {

// SIGFPE is left alone: PoCL handles it, to step over a division by zero.
constexpr std::array kFaults{SIGSEGV, SIGBUS, SIGILL, SIGTRAP, SIGABRT};
std::array<struct sigaction, kFaults.size()> previousActions;

void onFault(int fault) {
  waitForCrashReport();
  std::signal(fault, SIG_DFL);
  std::raise(fault);
}

}  // namespace

const char* loaderName() {
#ifdef __APPLE__
  return "/System/Library/Frameworks/OpenCL.framework/OpenCL";
#else
  return "libOpenCL.so.1";
#endif
}

void* openLibrary(const std::string& name) {
  if (void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) return library;
  throw std::runtime_error(dlerror());
}

void* findSymbol(void* library, const char* name) { return dlsym(library, name); }

void* allocatePages(size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

void freePages(void* pages, size_t bytes) { munmap(pages, bytes); }

CrashDelay::CrashDelay() {
  struct sigaction action{};
  action.sa_handler = onFault;
  action.sa_flags = SA_ONSTACK;
  for (size_t i = 0; i < kFaults.size(); i++) sigaction(kFaults[i], &action, &previousActions[i]);
}

CrashDelay::~CrashDelay() {
  for (size_t i = 0; i < kFaults.size(); i++) {
    struct sigaction current{};
    sigaction(kFaults[i], nullptr, &current);
    // A driver's compiler may have put its own handler there in the meantime.
    if (current.sa_handler == onFault) sigaction(kFaults[i], &previousActions[i], nullptr);
  }
}

#endif

bool CrashDelay::crashing() { return hasCrashed; }
void CrashDelay::reported() { crashWasReported = true; }

DivertedOutput::DivertedOutput(int descriptor) : original_(dup(kStandardOutput)) {
  std::fflush(stdout);
  if (original_ >= 0) dup2(descriptor, kStandardOutput);
}

DivertedOutput::~DivertedOutput() {
  if (original_ < 0) return;
  std::fflush(stdout);
  dup2(original_, kStandardOutput);
  close(original_);
}

}  // namespace clscope
