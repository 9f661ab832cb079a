// Spreads heat along a rod, in many small steps. It is slower than it need be:
// docs/tutorial-program.md finds out why.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

enum { CELLS = 1024, STEPS = 20000 };

static const char* SOURCE =
    "kernel void diffuse(global const float *now, global float *next) {"
    "  int i = get_global_id(0), last = get_global_size(0) - 1;"
    "  next[i] = 0.5f * now[i] + 0.25f * (now[max(i - 1, 0)] + now[min(i + 1, last)]);"
    "}";

static cl_device_id find_device(cl_device_type type) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  cl_device_id device = NULL;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint i = 0; i < count && i < 16 && !device; i++)
    clGetDeviceIDs(platforms[i], type, 1, &device, NULL);
  return device;
}

int main(void) {
  cl_device_id device = find_device(CL_DEVICE_TYPE_GPU);
  if (!device) device = find_device(CL_DEVICE_TYPE_ALL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "diffuse", NULL);

  float heat[CELLS] = {[CELLS / 2] = 1000};
  cl_mem rods[2];
  for (int i = 0; i < 2; i++)
    rods[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof heat, heat, NULL);

  const size_t cells = CELLS;
  for (int step = 0; step < STEPS; step++) {
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &rods[step % 2]);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &rods[1 - step % 2]);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &cells, NULL, 0, NULL, NULL);
    clFinish(queue);
  }

  if (clEnqueueReadBuffer(queue, rods[STEPS % 2], CL_TRUE, 0, sizeof heat, heat, 0, NULL, NULL)) {
    fprintf(stderr, "OpenCL failed. Run clscope doctor.\n");
    return 1;
  }
  printf("The middle is at %.3f.\n", heat[CELLS / 2]);
  return 0;
}
