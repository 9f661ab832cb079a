// Five frames, each of which goes through the host. It writes its downloads to frames.raw.
// "changing" launches over another size at each run, and "cached" keeps its binary in a file.
#include <unistd.h>

#include "setup.h"

enum { FRAMES = 5, COUNT = 1024, BYTES = COUNT * sizeof(cl_int) };

static const char* const kFrameSource =
    "typedef int amount;\n"
    "kernel void mix_in(global const int* step, global int* sums, amount length) {\n"
    "  sums[get_global_id(0)] += step[get_global_id(0)] * length;\n"
    "}\n";

static void buildThroughCache(void) {
  static unsigned char binary[1 << 22];
  const unsigned char* start = binary;
  FILE* file = fopen("cache.bin", "rb");
  size_t size = file != NULL ? fread(binary, 1, sizeof binary, file) : 0;
  if (file != NULL) fclose(file);
  if (size > 0) program = clCreateProgramWithBinary(context, 1, &device, &size, &start, NULL, NULL);
  if (program != NULL) {
    CHECK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    return;
  }
  buildSource(kFrameSource, "");
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, NULL));
  file = fopen("cache.bin", "wb");
  fwrite(binary, 1, size, file);
  fclose(file);
}

int main(int count, char** words) {
  const char* way = count > 1 ? words[1] : "";
  size_t items = COUNT;
  if (strcmp(way, "changing") == 0 && access("frames.raw", F_OK) == 0) items /= 2;
  openDevice();
  if (strcmp(way, "cached") == 0) {
    buildThroughCache();
  } else {
    buildSource(kFrameSource, "");
  }
  cl_command_queue transfers = newQueue(0);
  cl_command_queue kernels = newQueue(0);
  cl_int frame[COUNT];
  for (int i = 0; i < COUNT; i++) frame[i] = i;
  cl_mem sums = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, frame, NULL);
  cl_kernel kernel = clCreateKernel(program, "mix_in", NULL);
  FILE* output = fopen("frames.raw", "wb");

  for (cl_int turn = 1; turn <= FRAMES; turn++) {
    cl_mem step = clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
    const cl_int pair[] = {turn, -turn};
    const size_t origin[] = {0, 0, 0};
    const size_t region[] = {64, 4, 1};
    cl_event uploaded = NULL;
    CHECK(clEnqueueWriteBuffer(transfers, step, CL_TRUE, 0, BYTES, frame, 0, NULL, NULL));
    CHECK(clEnqueueFillBuffer(transfers, step, pair, sizeof pair, 2048, 256, 0, NULL, NULL));
    CHECK(clEnqueueCopyBuffer(transfers, sums, step, 0, 3072, 512, 0, NULL, NULL));
    CHECK(clEnqueueWriteBufferRect(transfers, step, CL_FALSE, origin, origin, region, 256, 0, 64, 0,
                                   frame + 500, 0, NULL, &uploaded));
    CHECK(clFlush(transfers));
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &step));
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &sums));
    CHECK(clSetKernelArg(kernel, 2, sizeof turn, &turn));
    CHECK(clEnqueueNDRangeKernel(kernels, kernel, 1, NULL, &items, NULL, 1, &uploaded, NULL));
    CHECK(clFinish(kernels));
    CHECK(clEnqueueReadBuffer(transfers, sums, CL_TRUE, 0, BYTES, frame, 0, NULL, NULL));
    fwrite(frame, 1, BYTES, output);
    for (int i = 0; i < COUNT; i++) frame[i] = frame[i] % 101 + 1;
    usleep(20000);
    CHECK(clReleaseEvent(uploaded));
    CHECK(clReleaseMemObject(step));
  }
  fclose(output);
  return 0;
}
