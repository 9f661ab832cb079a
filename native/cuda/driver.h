// The little of CUDA's driver API that clscope calls. It is stated here so that a build without a
// toolkit still runs CUDA on a machine that has one. A suffix such as _v2 is part of the symbol.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clscope::cuda {

using Status = int32_t;
using DevicePointer = uint64_t;
using RawContext = struct OpaqueContext*;
using RawModule = struct OpaqueModule*;
using Function = struct OpaqueFunction*;
using Stream = struct OpaqueStream*;
using Event = struct OpaqueEvent*;
using Graph = struct OpaqueGraph*;
using GraphNode = struct OpaqueGraphNode*;
using ExecutableGraph = struct OpaqueExecutableGraph*;

constexpr Status kNotReady = 600;
constexpr unsigned kNonBlockingStream = 1;
constexpr unsigned kUntimedEvent = 2;

// clang-format off
#define CLSCOPE_CUDA_FUNCTIONS(X) \
  X(cuInit, unsigned) \
  X(cuDriverGetVersion, int*) \
  X(cuGetErrorName, Status, const char**) \
  X(cuGetErrorString, Status, const char**) \
  X(cuDeviceGetCount, int*) \
  X(cuDeviceGetName, char*, int, int) \
  X(cuDeviceGetAttribute, int*, int, int) \
  X(cuDeviceTotalMem_v2, size_t*, int) \
  X(cuDevicePrimaryCtxRetain, RawContext*, int) \
  X(cuDevicePrimaryCtxRelease_v2, int) \
  X(cuCtxSetCurrent, RawContext) \
  X(cuCtxSynchronize, void) \
  X(cuModuleLoadDataEx, RawModule*, const void*, unsigned, int*, void**) \
  X(cuModuleUnload, RawModule) \
  X(cuModuleGetFunction, Function*, RawModule, const char*) \
  X(cuFuncGetAttribute, int*, int, Function) \
  X(cuFuncSetAttribute, Function, int, int) \
  X(cuMemAlloc_v2, DevicePointer*, size_t) \
  X(cuMemFree_v2, DevicePointer) \
  X(cuMemAllocHost_v2, void**, size_t) \
  X(cuMemFreeHost, void*) \
  X(cuMemcpyHtoD_v2, DevicePointer, const void*, size_t) \
  X(cuMemcpyDtoH_v2, void*, DevicePointer, size_t) \
  X(cuMemcpyHtoDAsync_v2, DevicePointer, const void*, size_t, Stream) \
  X(cuMemcpyDtoHAsync_v2, void*, DevicePointer, size_t, Stream) \
  X(cuMemcpyDtoDAsync_v2, DevicePointer, DevicePointer, size_t, Stream) \
  X(cuMemsetD8Async, DevicePointer, uint8_t, size_t, Stream) \
  X(cuMemsetD16Async, DevicePointer, uint16_t, size_t, Stream) \
  X(cuMemsetD32Async, DevicePointer, uint32_t, size_t, Stream) \
  X(cuMemsetD2D32Async, DevicePointer, size_t, uint32_t, size_t, size_t, Stream) \
  X(cuLaunchKernel, Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream, void**, void**) \
  X(cuLaunchHostFunc, Stream, void (*)(void*), void*) \
  X(cuStreamCreate, Stream*, unsigned) \
  X(cuStreamDestroy_v2, Stream) \
  X(cuStreamSynchronize, Stream) \
  X(cuStreamWaitEvent, Stream, Event, unsigned) \
  X(cuEventCreate, Event*, unsigned) \
  X(cuEventDestroy_v2, Event) \
  X(cuEventRecord, Event, Stream) \
  X(cuEventQuery, Event) \
  X(cuEventSynchronize, Event) \
  X(cuEventElapsedTime, float*, Event, Event) \
  X(cuStreamBeginCapture_v2, Stream, int) \
  X(cuStreamEndCapture, Stream, Graph*) \
  X(cuStreamUpdateCaptureDependencies, Stream, GraphNode*, size_t, unsigned) \
  X(cuStreamGetCaptureInfo_v2, Stream, int*, uint64_t*, Graph*, const GraphNode**, size_t*) \
  X(cuGraphInstantiateWithFlags, ExecutableGraph*, Graph, uint64_t) \
  X(cuGraphLaunch, ExecutableGraph, Stream) \
  X(cuGraphDestroy, Graph) \
  X(cuGraphExecDestroy, ExecutableGraph)
// clang-format on

struct Driver {
#define CLSCOPE_DECLARE(name, ...) Status (*name)(__VA_ARGS__);
  CLSCOPE_CUDA_FUNCTIONS(CLSCOPE_DECLARE)
#undef CLSCOPE_DECLARE
};

// The first call opens NVIDIA's driver, and throws if there is none, or it is too old.
const Driver& cu();

}  // namespace clscope::cuda
