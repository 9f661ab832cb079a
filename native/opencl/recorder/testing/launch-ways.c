// Launches `add` once, in the way that its argument names, and writes the result to expected.raw.
// "svm" passes pointers into one shared allocation, "binary" builds from the driver's own binary,
// and "spirv" from kernel.spv.
#include "setup.h"

enum { kItems = kCount / 2, kMostCodeBytes = 1 << 24 };

static unsigned char code[kMostCodeBytes];

static void buildFromBinary(void) {
  buildSource(kSource, "");
  size_t size = 0;
  const unsigned char* place = code;
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  CHECK(size <= sizeof code ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof place, &place, NULL));
  program = clCreateProgramWithBinary(context, 1, &device, &size, &place, NULL, NULL);
  CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
}

static void buildFromSpirv(void) {
  FILE* file = fopen("kernel.spv", "rb");
  program = clCreateProgramWithIL(context, code, fread(code, 1, sizeof code, file), NULL);
  fclose(file);
  CHECK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
}

static void addInBuffers(cl_command_queue queue, cl_int* result) {
  cl_mem out = newBuffer(0);
  launch(queue, newAdd(newBuffer(0), out, 7), kItems, NULL, NULL);
  CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, kBytes, result, 0, NULL, NULL));
}

// It reads the upper half of the allocation, and writes the lower.
static void addInSharedMemory(cl_command_queue queue, cl_int* result) {
  for (int i = 0; i < kCount; i++) result[i] = i;
  cl_int* shared = clSVMAlloc(context, CL_MEM_READ_WRITE, kBytes, 0);
  CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, shared, result, kBytes, 0, NULL, NULL));
  cl_kernel kernel = newAdd(NULL, NULL, 7);
  CHECK(clSetKernelArgSVMPointer(kernel, 0, shared + kItems));
  CHECK(clSetKernelArgSVMPointer(kernel, 1, shared));
  launch(queue, kernel, kItems, NULL, NULL);
  CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, result, shared, kBytes, 0, NULL, NULL));
}

int main(int count, char** words) {
  const char* way = count > 1 ? words[1] : "";
  cl_int result[kCount];
  openDevice();
  if (strcmp(way, "svm") == 0) {
    buildSource(kSource, "");
    addInSharedMemory(newQueue(0), result);
  } else {
    (strcmp(way, "spirv") == 0 ? buildFromSpirv : buildFromBinary)();
    addInBuffers(newQueue(0), result);
  }
  FILE* file = fopen("expected.raw", "wb");
  fwrite(result, 1, kBytes, file);
  return fclose(file);
}
