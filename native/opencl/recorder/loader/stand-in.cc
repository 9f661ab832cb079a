// Takes the name libOpenCL.so.1 where the program's own loader has no layer support. It exports the
// loader's functions, opens the real loader, and puts the recorder between the two as a layer.
#include <dlfcn.h>

#include <cstdlib>
#include <type_traits>

#include "opencl/recorder/layer.h"

namespace {

void* openNamedBy(const char* variable) {
  const char* path = std::getenv(variable);
  return path != nullptr ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : nullptr;
}

// Opened as this library is loaded, since the program may change its environment later.
struct Libraries {
  void* loader = openNamedBy("CLSCOPE_RECORD_LOADER");
  void* layer = openNamedBy("CLSCOPE_RECORD_LAYER");
};

const Libraries& libraries() {
  static const Libraries opened;
  return opened;
}

[[gnu::constructor]] void openLibraries() { libraries(); }

const cl_icd_dispatch* connect() {
  static cl_icd_dispatch loader{};
  if (libraries().loader == nullptr) return &loader;
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared.
#define CLSCOPE_FUNCTION(name) \
  loader.name = reinterpret_cast<decltype(loader.name)>(dlsym(libraries().loader, #name));
// NOLINTEND(bugprone-macro-parentheses)
#include "loader-functions.inc"
#undef CLSCOPE_FUNCTION

  const cl_icd_dispatch* layered = &loader;
  if (libraries().layer != nullptr) {
    const auto initLayer =
        reinterpret_cast<pfn_clInitLayer>(dlsym(libraries().layer, "clInitLayer"));
    cl_uint entryCount = sizeof(loader) / sizeof(void*);
    if (initLayer != nullptr) initLayer(entryCount, &loader, &entryCount, &layered);
  }
  return layered;
}

const cl_icd_dispatch& dispatch() {
  static const cl_icd_dispatch* const table = connect();
  return *table;
}

template <auto kFunction, typename Result, typename... Arguments>
Result forward(Arguments... arguments) {
  if (const auto function = dispatch().*kFunction) return function(arguments...);
  // The real loader is older than this function.
  if constexpr (std::is_same_v<Result, cl_int>) {
    return CL_INVALID_OPERATION;
  } else {
    return Result();
  }
}

}  // namespace

// An indirect function gives each export its body without repeating 120 lists of parameters.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared.
#define CLSCOPE_FUNCTION(name)                                                      \
  extern "C" {                                                                      \
  [[gnu::used]] static decltype(&name) resolve_##name() {                           \
    return forward<&cl_icd_dispatch::name>;                                         \
  }                                                                                 \
  [[gnu::ifunc("resolve_" #name), gnu::visibility("default")]] decltype(name) name; \
  }
// NOLINTEND(bugprone-macro-parentheses)
#include "loader-functions.inc"

// OpenCL 3.1's one function is in neither the table nor the headers of most systems. The recorder
// has no use for it, so it goes straight to the loader.
extern "C" [[gnu::visibility("default")]] cl_int clGetKernelSuggestedLocalWorkSize(
    cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
    const size_t* global, size_t* local) {
  void* const loader = libraries().loader;
  static const auto function = reinterpret_cast<decltype(&clGetKernelSuggestedLocalWorkSize)>(
      loader != nullptr ? dlsym(loader, "clGetKernelSuggestedLocalWorkSize") : nullptr);
  return function != nullptr ? function(queue, kernel, dimensions, offset, global, local)
                             : CL_INVALID_OPERATION;
}
