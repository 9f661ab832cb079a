#include "opencl/addon/driver.h"

#include <array>

#include "shared/platform.h"

namespace clscope {
namespace {

OpenClApi openLoader() {
  void* loader = openLibrary(loaderName());
  OpenClApi api{};
#define FIND(name) api.name = reinterpret_cast<decltype(api.name)>(findSymbol(loader, #name))
  FIND(clBuildProgram);
  FIND(clCreateBuffer);
  FIND(clCreateCommandQueue);
  FIND(clCreateCommandQueueWithProperties);
  FIND(clCreateContext);
  FIND(clCreateImage);
  FIND(clCreateKernel);
  FIND(clCreateProgramWithBinary);
  FIND(clCreateProgramWithIL);
  FIND(clCreateProgramWithSource);
  FIND(clCreateSampler);
  FIND(clCreateSubBuffer);
  FIND(clCreateSubDevices);
  FIND(clCreateUserEvent);
  FIND(clEnqueueBarrierWithWaitList);
  FIND(clEnqueueCopyBuffer);
  FIND(clEnqueueCopyBufferToImage);
  FIND(clEnqueueCopyImage);
  FIND(clEnqueueCopyImageToBuffer);
  FIND(clEnqueueFillBuffer);
  FIND(clEnqueueFillImage);
  FIND(clEnqueueMapBuffer);
  FIND(clEnqueueMapImage);
  FIND(clEnqueueMarkerWithWaitList);
  FIND(clEnqueueNDRangeKernel);
  FIND(clEnqueueReadBuffer);
  FIND(clEnqueueReadImage);
  FIND(clEnqueueUnmapMemObject);
  FIND(clEnqueueWriteBuffer);
  FIND(clEnqueueWriteImage);
  FIND(clFinish);
  FIND(clFlush);
  FIND(clGetCommandQueueInfo);
  FIND(clGetDeviceIDs);
  FIND(clGetDeviceInfo);
  FIND(clGetEventInfo);
  FIND(clGetEventProfilingInfo);
  FIND(clGetKernelArgInfo);
  FIND(clGetKernelInfo);
  FIND(clGetKernelWorkGroupInfo);
  FIND(clGetPlatformIDs);
  FIND(clGetPlatformInfo);
  FIND(clGetProgramBuildInfo);
  FIND(clGetProgramInfo);
  FIND(clReleaseCommandQueue);
  FIND(clReleaseContext);
  FIND(clReleaseEvent);
  FIND(clReleaseKernel);
  FIND(clReleaseMemObject);
  FIND(clReleaseProgram);
  FIND(clReleaseSampler);
  FIND(clRetainEvent);
  FIND(clSetKernelArg);
  FIND(clSetUserEventStatus);
  FIND(clWaitForEvents);
#undef FIND
  if (!api.clEnqueueMarkerWithWaitList) {
    throw std::runtime_error(std::string(loaderName()) + " is older than OpenCL 1.2");
  }
  return api;
}

}  // namespace

const OpenClApi& cl() {
  static const OpenClApi api = openLoader();
  return api;
}

std::vector<cl_platform_id> listPlatforms() {
  cl_uint count = 0;
  const cl_int status = cl().clGetPlatformIDs(0, nullptr, &count);
  if (status == CL_PLATFORM_NOT_FOUND_KHR) return {};
  check("clGetPlatformIDs", status);
  std::vector<cl_platform_id> platforms(count);
  if (count > 0) CL_CALL(clGetPlatformIDs, count, platforms.data(), nullptr);
  return platforms;
}

// The parts are never released: a context needs them, and they weigh next to nothing.
std::vector<cl_device_id> splitDevice(cl_device_id device, cl_uint parts) {
  const auto units = queryValue<cl_uint>(cl().clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
  const std::array<cl_device_partition_property, 3> equally{CL_DEVICE_PARTITION_EQUALLY,
                                                            units / parts, 0};
  std::vector<cl_device_id> devices(units);
  CL_CALL(clCreateSubDevices, device, equally.data(), units, devices.data(), nullptr);
  devices.resize(parts);
  return devices;
}

std::vector<cl_device_id> listDevices(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_int status = cl().clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND) return {};
  check("clGetDeviceIDs", status);
  std::vector<cl_device_id> devices(count);
  if (count > 0) {
    CL_CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
  }
  return devices;
}

}  // namespace clscope
