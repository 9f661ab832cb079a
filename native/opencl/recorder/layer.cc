// The functions by which a loader, or our stand-in for one, takes the recorder on as a layer.
#include "layer.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>
#include <string_view>

#include "hooks/hooks.h"

namespace clscope::recorder {
namespace {

constexpr cl_uint kEntryCount = sizeof(OpenClApi) / sizeof(void*);

// The sweeper's thread may be in the loader, or in a layer beneath, when the program closes it.
void keepOpen(const void* code) {
  Dl_info library{};
  if (dladdr(code, &library) != 0) {
    dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

// Debian's loader cuts OPENCL_LAYERS at its first colon, in the environment itself. A child would
// inherit the program's first layer, and not the recorder.
void stayInEnvironment() {
  const std::string layers = variable("OPENCL_LAYERS");
  const std::string own = variable("CLSCOPE_RECORD_LAYER");
  if (!layers.empty() && layers.find(own) == std::string::npos) {
    setenv("OPENCL_LAYERS", (layers + ':' + own).c_str(), 1);
  }
}

void startRecording(OpenClApi& table) {
  driver = table;
  keepOpen(reinterpret_cast<void*>(driver.clGetEventInfo));
  Recorder::instance();
  hookExtensions(table);
  hookQueues(table);
  hookEvents(table);
  hookMemoryObjects(table);
  hookPrograms(table);
  hookKernels(table);
  hookBufferCommands(table);
  hookImageCommands(table);
  hookSharedMemory(table);
  hookOrderingCommands(table);
  hookLongCalls(table);
}

cl_int initLayer(cl_uint entryCount, const OpenClApi* target, cl_uint* entryCountOut,
                 const OpenClApi** tableOut) {
  if (target == nullptr || entryCountOut == nullptr || tableOut == nullptr) return CL_INVALID_VALUE;
  stayInEnvironment();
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
  keepOpen(__builtin_return_address(0));
  return initLayer(entryCount, target, entryCountOut, tableOut);
}

// Khronos' loaders since 2026 ignore a layer without this. No properties are defined yet.
extern "C" [[gnu::visibility("default")]] cl_int clInitLayerWithProperties(
    cl_uint entryCount, const OpenClApi* target, cl_uint* entryCountOut, const OpenClApi** tableOut,
    const cl_ulong* /*properties*/) {
  keepOpen(__builtin_return_address(0));
  return initLayer(entryCount, target, entryCountOut, tableOut);
}

// They unload the drivers after this.
extern "C" [[gnu::visibility("default")]] cl_int clDeinitLayer() {
  Recorder::finishSweeping();
  return CL_SUCCESS;
}

}  // namespace clscope::recorder
