// Usage: opener LOADER [UPLOADS]
// Not linked to OpenCL: it opens the loader by name, and closes it again.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(name, ...) ((__typeof__(&name))dlsym(loader, #name))(__VA_ARGS__)

int main(int count, char** words) {
  void* loader = count >= 2 ? dlopen(words[1], RTLD_NOW) : NULL;
  if (loader == NULL) return 98;
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  CALL(clGetPlatformIDs, 1, &platform, NULL);
  CALL(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = CALL(clCreateContext, NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = CALL(clCreateCommandQueue, context, device, 0, NULL);
  cl_int value = 42;
  cl_mem buffer = CALL(clCreateBuffer, context, 0, sizeof value, NULL, NULL);
  for (int left = count > 2 ? atoi(words[2]) : 1; left > 0; left--) {
    CALL(clEnqueueWriteBuffer, queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
  }
  value = 0;
  CALL(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL);
  printf("%d\n", value);
  return dlclose(loader);
}
