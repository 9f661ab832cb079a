#include "extensions.h"

namespace clscope::recorder {
namespace {

const OpenClApi* hooked = nullptr;

const Extensions& extensions() {
  static const Extensions* const all = [] {
    auto* made = new Extensions();
    hookQueueExtensions(*made);
    hookMemoryExtensions(*made);
    hookKernelExtensions(*made);
    hookUnifiedMemory(*made);
    return made;
  }();
  return *all;
}

// The extensions that have a place in the loader's table, where they are hooked already.
void* findInTable(std::string_view name) {
#define CLSCOPE_IF_NAMED(function) \
  if (name == #function) return reinterpret_cast<void*>(hooked->function)
  CLSCOPE_IF_NAMED(clCreateFromGLBuffer);
  CLSCOPE_IF_NAMED(clCreateFromGLTexture);
  CLSCOPE_IF_NAMED(clCreateFromGLTexture2D);
  CLSCOPE_IF_NAMED(clCreateFromGLTexture3D);
  CLSCOPE_IF_NAMED(clCreateFromGLRenderbuffer);
  CLSCOPE_IF_NAMED(clCreateFromEGLImageKHR);
  CLSCOPE_IF_NAMED(clEnqueueAcquireGLObjects);
  CLSCOPE_IF_NAMED(clEnqueueReleaseGLObjects);
  CLSCOPE_IF_NAMED(clEnqueueAcquireEGLObjectsKHR);
  CLSCOPE_IF_NAMED(clEnqueueReleaseEGLObjectsKHR);
#undef CLSCOPE_IF_NAMED
  return nullptr;
}

void* inPlaceOf(const char* name, void* function) {
  if (function == nullptr || name == nullptr) return function;
  if (void* hook = findInTable(name)) return hook;
  if (void* wrapper = extensions().wrap(name, function)) return wrapper;
  if (std::string_view(name).starts_with("clEnqueue")) {
    Recorder& recorder = Recorder::instance();
    const Lock lock = recorder.lock();
    recorder.journal.notice(Notice::kExtension, name);
  }
  return function;
}

void* findExtension(const char* name) {
  return inPlaceOf(name, driver.clGetExtensionFunctionAddress(name));
}

void* findPlatformExtension(cl_platform_id platform, const char* name) {
  return inPlaceOf(name, driver.clGetExtensionFunctionAddressForPlatform(platform, name));
}

}  // namespace

void hookExtensions(OpenClApi& table) {
  hooked = &table;
  install(table.clGetExtensionFunctionAddress, findExtension);
  install(table.clGetExtensionFunctionAddressForPlatform, findPlatformExtension);
}

}  // namespace clscope::recorder
