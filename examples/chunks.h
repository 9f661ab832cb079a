// What chunks-blocking.c and chunks-overlapped.c share: the device, the kernel and the buffers.
// Arguments: passes over the data, MiB in a chunk, the kernel's rounds, and a part of the device's name.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CHUNKS = 8, MOST_PASSES = 100, MOST_DEVICES = 16 };

static const char* SOURCE =
    "kernel void refine(global const float* in, global float* out, int rounds) {\n"
    "  float x = in[get_global_id(0)];\n"
    "  for (int i = 0; i < rounds; i++) x = fma(x, 0.999f, 0.5f);\n"
    "  out[get_global_id(0)] = x;\n"
    "}\n";

typedef struct {
  cl_device_id device;
  cl_context context;
  cl_kernel kernel;
  cl_mem in[CHUNKS];
  cl_mem out[CHUNKS];
  size_t count;  // Of floats in a chunk.
  size_t bytes;
  int passes;
} Job;

#define CHECK(call) check(call, #call)

static void check(cl_int status, const char* call) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "%s failed with status %d\n", call, status);
  exit(1);
}

// The first whose name has that part, and a GPU before any other.
static cl_device_id find_device(const char* part) {
  const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  cl_platform_id platforms[MOST_DEVICES];
  cl_uint platform_count = 0;
  CHECK(clGetPlatformIDs(MOST_DEVICES, platforms, &platform_count));
  for (int type = 0; type < 2; type++) {
    for (cl_uint p = 0; p < platform_count && p < MOST_DEVICES; p++) {
      cl_device_id devices[MOST_DEVICES];
      cl_uint count = 0;
      clGetDeviceIDs(platforms[p], types[type], MOST_DEVICES, devices, &count);
      for (cl_uint d = 0; d < count && d < MOST_DEVICES; d++) {
        char name[256] = "";
        clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof name, name, NULL);
        if (strstr(name, part) != NULL) return devices[d];
      }
    }
  }
  fprintf(stderr, "There is no such device.\n");
  exit(1);
}

static Job open_job(int argc, char** argv) {
  Job job;
  cl_int status = CL_SUCCESS;
  const cl_int rounds = argc > 3 ? atoi(argv[3]) : 200;
  job.passes = argc > 1 ? atoi(argv[1]) : 1;
  if (job.passes > MOST_PASSES) job.passes = MOST_PASSES;
  job.bytes = (size_t)(argc > 2 ? atoi(argv[2]) : 32) << 20;
  job.count = job.bytes / sizeof(float);
  job.device = find_device(argc > 4 ? argv[4] : "");
  job.context = clCreateContext(NULL, 1, &job.device, NULL, NULL, &status);
  CHECK(status);
  cl_program program = clCreateProgramWithSource(job.context, 1, &SOURCE, NULL, &status);
  CHECK(clBuildProgram(program, 1, &job.device, "", NULL, NULL));
  job.kernel = clCreateKernel(program, "refine", &status);
  CHECK(clSetKernelArg(job.kernel, 2, sizeof rounds, &rounds));
  for (int chunk = 0; chunk < CHUNKS; chunk++) {
    job.in[chunk] = clCreateBuffer(job.context, CL_MEM_READ_ONLY, job.bytes, NULL, &status);
    CHECK(status);
    job.out[chunk] = clCreateBuffer(job.context, CL_MEM_WRITE_ONLY, job.bytes, NULL, &status);
    CHECK(status);
  }
  return job;
}

static cl_command_queue make_queue(const Job* job) {
  cl_int status = CL_SUCCESS;
  cl_command_queue queue = clCreateCommandQueue(job->context, job->device, 0, &status);
  CHECK(status);
  return queue;
}

static void aim_kernel(const Job* job, int chunk) {
  CHECK(clSetKernelArg(job->kernel, 0, sizeof(cl_mem), &job->in[chunk]));
  CHECK(clSetKernelArg(job->kernel, 1, sizeof(cl_mem), &job->out[chunk]));
}

static void fill(const Job* job, float* input, float* output) {
  for (size_t i = 0; i < CHUNKS * job->count; i++) {
    input[i] = (float)(i % 1009);
    output[i] = 0;
  }
}

static double now_ms(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static void report(const Job* job, const double* pass_ms, const float* output) {
  double sum = 0;
  for (size_t i = 0; i < CHUNKS * job->count; i++) sum += output[i];
  printf("{\"sum\": %.17g, \"passMs\": [", sum);
  for (int pass = 0; pass < job->passes; pass++)
    printf("%s%.3f", pass > 0 ? ", " : "", pass_ms[pass]);
  printf("]}\n");
}
