#include "cuda/driver.h"

#include "shared/platform.h"

namespace clscope::cuda {
namespace {

Driver openDriver() {
  void* library = openLibrary("libcuda.so.1");
  Driver driver{};
#define FIND(name, ...) requireSymbol(library, #name, driver.name);
  CLSCOPE_CUDA_FUNCTIONS(FIND)
#undef FIND
  return driver;
}

}  // namespace

const Driver& cu() {
  static const Driver driver = openDriver();
  return driver;
}

}  // namespace clscope::cuda
