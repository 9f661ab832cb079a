// The two functions by which a loader, or our stand-in for one, takes the recorder on as a layer.
#include "layer.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <string_view>

#include "hooks/hooks.h"

namespace clscope::recorder {
namespace {

constexpr cl_uint kEntryCount = sizeof(OpenClApi) / sizeof(void*);

// A program calls these functions in the driver directly, past every layer.
void* noteExtension(const char* name, void* function) {
  if (function != nullptr && std::string_view(name).starts_with("clEnqueue")) {
    Recorder& recorder = Recorder::instance();
    const Lock lock = recorder.lock();
    recorder.journal.notice(Notice::kExtension, name);
  }
  return function;
}

void* findExtension(const char* name) {
  return noteExtension(name, driver.clGetExtensionFunctionAddress(name));
}

void* findPlatformExtension(cl_platform_id platform, const char* name) {
  return noteExtension(name, driver.clGetExtensionFunctionAddressForPlatform(platform, name));
}

// The sweeper's thread may be in the loader when the program closes it.
void keepLoaderOpen() {
  Dl_info loader{};
  if (dladdr(reinterpret_cast<void*>(driver.clGetEventInfo), &loader) != 0) {
    dlopen(loader.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

void startRecording(OpenClApi& table) {
  driver = table;
  keepLoaderOpen();
  Recorder::instance();
  install(table.clGetExtensionFunctionAddress, findExtension);
  install(table.clGetExtensionFunctionAddressForPlatform, findPlatformExtension);
  hookQueues(table);
  hookEvents(table);
  hookMemoryObjects(table);
  hookPrograms(table);
  hookKernels(table);
  hookBufferCommands(table);
  hookImageCommands(table);
  hookSvmCommands(table);
  hookOrderingCommands(table);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t room,
                                                                void* value, size_t* sizeOut) {
  static constexpr cl_layer_api_version kVersion = CL_LAYER_API_VERSION_100;
  static constexpr std::string_view kName = "clscope recorder";
  if (name == CL_LAYER_API_VERSION)
    return answer(&kVersion, sizeof(kVersion), room, value, sizeOut);
  if (name == CL_LAYER_NAME) return answer(kName.data(), kName.size() + 1, room, value, sizeOut);
  return CL_INVALID_VALUE;
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entryCount,
                                                             const OpenClApi* target,
                                                             cl_uint* entryCountOut,
                                                             const OpenClApi** tableOut) {
  if (target == nullptr || entryCountOut == nullptr || tableOut == nullptr) return CL_INVALID_VALUE;
  // The stand-in may have a loader with layers beneath it, and nothing must be recorded twice.
  static std::atomic<bool> isTaken = false;
  if (settings().folder.empty() || isTaken.exchange(true)) {
    *entryCountOut = entryCount;
    *tableOut = target;
    return CL_SUCCESS;
  }
  static OpenClApi table{};
  *entryCountOut = std::min(entryCount, kEntryCount);
  std::memcpy(&table, target, *entryCountOut * sizeof(void*));
  startRecording(table);
  *tableOut = &table;
  return CL_SUCCESS;
}

}  // namespace clscope::recorder
