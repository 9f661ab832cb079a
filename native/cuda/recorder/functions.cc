#include "functions.h"

#include <algorithm>
#include <array>

namespace clscope::recorder {
namespace {

struct Rule {
  // A last * stands for any ending.
  std::string_view pattern;
  Role role;
  CallKind kind = CallKind::kOther;
};

// The first that matches counts.
constexpr auto kRules = std::to_array<Rule>({
    {"cuLaunchKernel*", Role::kLaunch},
    {"cuLaunchCooperativeKernel", Role::kLaunch},
    {"cuGraphLaunch", Role::kLaunchGraph},
    {"cuMemcpy*", Role::kEnqueue},
    {"cuMemset*", Role::kEnqueue},
    {"cuEventRecord*", Role::kRecordEvent},
    {"cuStreamWaitEvent", Role::kStreamWaitsForEvent},
    {"cuStreamSynchronize", Role::kWaitForStream},
    {"cuEventSynchronize", Role::kWaitForEvent},
    {"cuCtxSynchronize", Role::kWaitForDevice},
    {"cuStreamQuery", Role::kPollStream},
    {"cuEventQuery", Role::kPollEvent},
    {"cuMemAllocHost", Role::kPlain, CallKind::kAllocate},
    {"cuMemHostAlloc", Role::kPlain, CallKind::kAllocate},
    {"cuMemHostRegister", Role::kPlain, CallKind::kAllocate},
    {"cuMemAllocPitch", Role::kAllocateRows, CallKind::kAllocate},
    {"cuMemAlloc*", Role::kAllocate, CallKind::kAllocate},
    {"cuMemCreate", Role::kAllocate, CallKind::kAllocate},
    {"cuMemFreeHost", Role::kPlain, CallKind::kRelease},
    {"cuMemFree*", Role::kFree, CallKind::kRelease},
    {"cuMemRelease", Role::kFree, CallKind::kRelease},
    {"cuStreamCreate", Role::kCreateStream, CallKind::kSetup},
    {"cuStreamCreateWithPriority", Role::kCreateStream, CallKind::kSetup},
    {"cuStreamBeginCapture*", Role::kBeginCapture},
    {"cuStreamEndCapture", Role::kEndCapture},
    {"cuCtxCreate", Role::kPlain, CallKind::kSetup},
    {"cuDevicePrimaryCtxRetain", Role::kQuick, CallKind::kSetup},
    {"cuDevicePrimaryCtxRe*", Role::kQuick, CallKind::kRelease},
    {"cuCtxDestroy", Role::kPlain, CallKind::kRelease},
    {"cuModuleUnload", Role::kQuick, CallKind::kRelease},
    {"cuLibraryUnload", Role::kQuick, CallKind::kRelease},
    // The driver loads a kernel's code when it is first asked for it.
    {"cuModule*", Role::kQuick, CallKind::kBuild},
    {"cuLibrary*", Role::kQuick, CallKind::kBuild},
    {"cuKernelGetFunction", Role::kQuick, CallKind::kBuild},
    {"cuLink*", Role::kQuick, CallKind::kBuild},
    {"cuGraphInstantiate*", Role::kPlain, CallKind::kBuild},
});

constexpr auto kInstantWords =
    std::to_array<std::string_view>({"cuCtxGet", "Current", "cuDeviceGet", "cuGet", "Captur",
                                     "cuStreamGet", "cuPointerGet", "GetState"});

bool matches(std::string_view name, std::string_view pattern) {
  if (!pattern.ends_with('*')) return name == pattern;
  return name.starts_with(pattern.substr(0, pattern.size() - 1));
}

}  // namespace

std::optional<DriverFunction> describeFunction(std::string_view symbol) {
  const std::string_view name = symbol.substr(0, symbol.find('_'));
  const auto has = [&](std::string_view word) { return name.find(word) != name.npos; };
  DriverFunction function{.name = std::string(name),
                          .isPerThread = symbol.find("_pt") != symbol.npos};
  const auto* rule =
      std::ranges::find_if(kRules, [&](const Rule& each) { return matches(name, each.pattern); });
  if (rule == kRules.end()) {
    if (name.empty() || std::ranges::any_of(kInstantWords, has)) return std::nullopt;
    return function;
  }
  function.role = has("Memcpy") && !has("Async") ? Role::kBlockingCopy : rule->role;
  function.kind = rule->kind;
  return function;
}

}  // namespace clscope::recorder
