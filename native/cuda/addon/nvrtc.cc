#include "cuda/addon/nvrtc.h"

#include "shared/platform.h"

namespace clscope::cuda {
namespace {

using Program = struct OpaqueProgram*;

// Each product has a function for its size, and one for its bytes.
Bytes productOf(void* library, Program program, const std::string& getter) {
  int (*getSize)(Program, size_t*) = nullptr;
  int (*get)(Program, uint8_t*) = nullptr;
  requireSymbol(library, (getter + "Size").c_str(), getSize);
  requireSymbol(library, getter.c_str(), get);
  size_t size = 0;
  getSize(program, &size);
  Bytes bytes(size);
  if (size > 0) get(program, bytes.data());
  return bytes;
}

std::string textOf(const Bytes& bytes) {
  return bytes.empty() ? "" : reinterpret_cast<const char*>(bytes.data());
}

}  // namespace

Compiled compileWithNvrtc(const std::string& library, const std::string& text,
                          const std::vector<std::string>& options) {
  void* opened = openLibrary(library);
  int (*create)(Program*, const char*, const char*, int, const char**, const char**) = nullptr;
  int (*compile)(Program, int, const char* const*) = nullptr;
  int (*destroy)(Program*) = nullptr;
  requireSymbol(opened, "nvrtcCreateProgram", create);
  requireSymbol(opened, "nvrtcCompileProgram", compile);
  requireSymbol(opened, "nvrtcDestroyProgram", destroy);

  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) words.push_back(option.c_str());
  Program program = nullptr;
  check("nvrtcCreateProgram", create(&program, text.c_str(), "input.cu", 0, nullptr, nullptr));
  Compiled compiled;
  compiled.succeeded = compile(program, static_cast<int>(words.size()), words.data()) == 0;
  compiled.log = textOf(productOf(opened, program, "nvrtcGetProgramLog"));
  if (compiled.succeeded) {
    compiled.ptx = textOf(productOf(opened, program, "nvrtcGetPTX"));
    compiled.cubin = productOf(opened, program, "nvrtcGetCUBIN");
  }
  destroy(&program);
  return compiled;
}

}  // namespace clscope::cuda
