// Any call may be where the time went: a driver starts up in clCreateContext, pins memory in
// clCreateBuffer, and compiles when it is asked for a program's binary.
#include <tuple>

#include "hooks.h"

namespace clscope::recorder {
namespace {

template <typename... Arguments>
constexpr bool kEndsWithStatus =
    std::is_same_v<std::tuple_element_t<sizeof...(Arguments), std::tuple<void, Arguments...>>,
                   cl_int*>;

template <auto kFunction, typename = decltype(kFunction)>
class Timed;

// Goes around the function in the table, which may be another hook.
template <auto kFunction, typename Result, typename... Arguments>
class Timed<kFunction, Result (*OpenClApi::*)(Arguments...)> {
 public:
  static void always(OpenClApi& table, std::string_view name, CallKind kind) {
    described = {.function = name, .kind = kind};
    next = table.*kFunction;
    install(table.*kFunction, written);
  }

  static void whenLong(OpenClApi& table, std::string_view name, CallKind kind) {
    always(table, name, kind);
    install(table.*kFunction, writtenIfLong);
  }

 private:
  static Result written(Arguments... arguments) {
    if constexpr (std::is_same_v<Result, cl_int>) {
      return recordLongCall(described, {}, [&] { return next(arguments...); });
    } else if constexpr (std::is_void_v<Result>) {
      recordLongCall(described, {}, [&] { return next(arguments...), CL_SUCCESS; });
    } else {
      Result made = nullptr;
      recordLongCall(described, {}, [&] { return make(&made, {arguments...}); });
      return made;
    }
  }

  static cl_int make(Result* made, std::tuple<Arguments...> arguments) {
    cl_int own = CL_SUCCESS;
    cl_int* status = &own;
    if constexpr (kEndsWithStatus<Arguments...>) {
      cl_int*& given = std::get<sizeof...(Arguments) - 1>(arguments);
      if (given == nullptr) given = &own;
      status = given;
    }
    *made = std::apply(next, arguments);
    return *made != nullptr ? CL_SUCCESS : *status;
  }

  static Result writtenIfLong(Arguments... arguments) {
    return recordIfLong(described, [&] { return next(arguments...); });
  }

  static inline HostCall described;
  static inline Result (*next)(Arguments...) = nullptr;
};

cl_int getProgramInfo(cl_program program, cl_program_info name, size_t room, void* value,
                      size_t* sizeOut) {
  const auto passOn = [&] { return driver.clGetProgramInfo(program, name, room, value, sizeOut); };
  if (name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES) {
    return recordLongCall({.function = "clGetProgramInfo", .kind = CallKind::kBuild}, {}, passOn);
  }
  return recordIfLong({.function = "clGetProgramInfo", .kind = CallKind::kQuery}, passOn);
}

}  // namespace

#define CLSCOPE_TIME(when, kind, function) \
  Timed<&OpenClApi::function>::when(table, #function, CallKind::kind)

void hookLongCalls(OpenClApi& table) {
  CLSCOPE_TIME(always, kSetup, clGetPlatformIDs);
  CLSCOPE_TIME(always, kSetup, clGetDeviceIDs);
  CLSCOPE_TIME(always, kSetup, clCreateSubDevices);
  CLSCOPE_TIME(always, kSetup, clCreateContext);
  CLSCOPE_TIME(always, kSetup, clCreateContextFromType);
  CLSCOPE_TIME(always, kSetup, clCreateCommandQueue);
  CLSCOPE_TIME(always, kSetup, clCreateCommandQueueWithProperties);
  CLSCOPE_TIME(always, kSetup, clCreateProgramWithSource);
  CLSCOPE_TIME(always, kSetup, clCreateProgramWithBuiltInKernels);
  CLSCOPE_TIME(always, kSetup, clCreateKernel);
  CLSCOPE_TIME(always, kSetup, clCreateKernelsInProgram);
  CLSCOPE_TIME(always, kSetup, clCloneKernel);
  CLSCOPE_TIME(always, kSetup, clCreateSampler);
  CLSCOPE_TIME(always, kSetup, clCreateSamplerWithProperties);

  CLSCOPE_TIME(always, kBuild, clCreateProgramWithBinary);
  CLSCOPE_TIME(always, kBuild, clCreateProgramWithIL);
  install(table.clGetProgramInfo, getProgramInfo);

  CLSCOPE_TIME(always, kAllocate, clCreateBuffer);
  CLSCOPE_TIME(always, kAllocate, clCreateBufferWithProperties);
  CLSCOPE_TIME(always, kAllocate, clCreateSubBuffer);
  CLSCOPE_TIME(always, kAllocate, clCreateImage);
  CLSCOPE_TIME(always, kAllocate, clCreateImageWithProperties);
  CLSCOPE_TIME(always, kAllocate, clCreateImage2D);
  CLSCOPE_TIME(always, kAllocate, clCreateImage3D);
  CLSCOPE_TIME(always, kAllocate, clCreatePipe);
  CLSCOPE_TIME(always, kAllocate, clCreateFromGLBuffer);
  CLSCOPE_TIME(always, kAllocate, clCreateFromGLTexture);
  CLSCOPE_TIME(always, kAllocate, clCreateFromGLTexture2D);
  CLSCOPE_TIME(always, kAllocate, clCreateFromGLTexture3D);
  CLSCOPE_TIME(always, kAllocate, clCreateFromGLRenderbuffer);
  CLSCOPE_TIME(always, kAllocate, clCreateFromEGLImageKHR);
  CLSCOPE_TIME(always, kAllocate, clSVMAlloc);

  CLSCOPE_TIME(always, kRelease, clSVMFree);
  CLSCOPE_TIME(whenLong, kRelease, clReleaseMemObject);
  CLSCOPE_TIME(whenLong, kRelease, clReleaseEvent);
  CLSCOPE_TIME(whenLong, kRelease, clReleaseKernel);
  CLSCOPE_TIME(whenLong, kRelease, clReleaseProgram);
  CLSCOPE_TIME(whenLong, kRelease, clReleaseSampler);
  CLSCOPE_TIME(whenLong, kRelease, clReleaseCommandQueue);
  CLSCOPE_TIME(whenLong, kRelease, clReleaseContext);
  CLSCOPE_TIME(whenLong, kRelease, clReleaseDevice);
  CLSCOPE_TIME(whenLong, kRelease, clUnloadPlatformCompiler);

  CLSCOPE_TIME(whenLong, kQuery, clGetPlatformInfo);
  CLSCOPE_TIME(whenLong, kQuery, clGetDeviceInfo);
  CLSCOPE_TIME(whenLong, kQuery, clGetContextInfo);
  CLSCOPE_TIME(whenLong, kQuery, clGetCommandQueueInfo);
  CLSCOPE_TIME(whenLong, kQuery, clGetMemObjectInfo);
  CLSCOPE_TIME(whenLong, kQuery, clGetImageInfo);
  CLSCOPE_TIME(whenLong, kQuery, clGetSupportedImageFormats);
  CLSCOPE_TIME(whenLong, kQuery, clGetProgramBuildInfo);
  CLSCOPE_TIME(whenLong, kQuery, clGetKernelInfo);
  CLSCOPE_TIME(whenLong, kQuery, clGetKernelArgInfo);
  CLSCOPE_TIME(whenLong, kQuery, clGetKernelWorkGroupInfo);
  CLSCOPE_TIME(whenLong, kQuery, clGetKernelSubGroupInfo);
  CLSCOPE_TIME(whenLong, kQuery, clGetDeviceAndHostTimer);
}

}  // namespace clscope::recorder
