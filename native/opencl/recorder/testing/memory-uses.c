// Uses of memory from which hazards are told. Usage: memory-uses NAME
#include "setup.h"

static _Alignas(4096) cl_int array[2 * kCount];

static cl_command_queue first;
static cl_command_queue second;

static void transfers(size_t shift) {
  CHECK(clEnqueueReadBuffer(first, newBuffer(0), CL_FALSE, 0, kBytes, array, 0, NULL, NULL));
  CHECK(clEnqueueWriteBuffer(second, newBuffer(0), CL_FALSE, 0, kBytes, array + shift, 0, NULL,
                             NULL));
}

static void sameArray(void) { transfers(kCount - 1); }
static void twoHalves(void) { transfers(kCount); }

static void twoBuffersInOneArray(void) {
  for (int i = 0; i < 2; i++) {
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, kBytes, array, NULL);
    launch(i == 0 ? first : second, newKernel("tiny", buffer), 1, NULL, NULL);
  }
}

// The new event takes the place of the one that it waits for.
static void oneEventVariable(void) {
  cl_mem buffer = newBuffer(0);
  cl_event event = NULL;
  CHECK(clEnqueueWriteBuffer(first, buffer, CL_FALSE, 0, 4, array, 0, NULL, &event));
  CHECK(clFlush(first));
  CHECK(clEnqueueReadBuffer(second, buffer, CL_FALSE, 0, 4, array, 1, &event, &event));
}

static void shareInput(void) {
  cl_mem in = newBuffer(0);
  launch(first, newAdd(in, newBuffer(0), 1), kCount, NULL, NULL);
  launch(second, newAdd(in, newBuffer(0), 2), kCount, NULL, NULL);
}

static void withoutConst(void) {
  buildSource(
      "kernel void add(global int* in, global int* out, int amount) {\n"
      "  global int* own = in + get_global_id(0);\n"
      "  out[get_global_id(0)] = *own + amount;\n"
      "}\n",
      NULL);
  shareInput();
}

static void linked(void) {
  buildInParts(kSource);
  shareInput();
}

static void fromBinary(void) {
  size_t size = 0;
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  const unsigned char* binary = malloc(size);
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
  program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
  CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
  shareInput();
}

// The second row of 64 pixels lies 1,024 bytes into the buffer.
static void pitchedImage(void) {
  const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
  const cl_image_desc size = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                              .image_width = 64,
                              .image_height = 4,
                              .image_row_pitch = 1024,
                              .buffer = clCreateBuffer(context, 0, kBytes, NULL, NULL)};
  cl_mem image = clCreateImage(context, 0, &format, &size, NULL, NULL);
  const size_t origin[] = {0, 1, 0};
  const size_t region[] = {64, 1, 1};
  CHECK(clEnqueueWriteImage(first, image, CL_TRUE, origin, region, 0, 0, array, 0, NULL, NULL));
}

// Declared here, since older headers lack the extension.
#define EXTENSION(result, name, ...) \
  result (*name)(__VA_ARGS__) = clGetExtensionFunctionAddressForPlatform(platform, #name)
#define COMMAND(name, ...) \
  EXTENSION(cl_int, name, cl_command_queue, __VA_ARGS__, cl_uint, const cl_event*, cl_event*)

// It leaves the kernel's output in expected.raw.
static void unified(void) {
  EXTENSION(void*, clHostMemAllocINTEL, cl_context, void*, size_t, cl_uint, cl_int*);
  EXTENSION(void*, clDeviceMemAllocINTEL, cl_context, cl_device_id, void*, size_t, cl_uint,
            cl_int*);
  EXTENSION(void*, clSharedMemAllocINTEL, cl_context, cl_device_id, void*, size_t, cl_uint,
            cl_int*);
  EXTENSION(cl_int, clMemBlockingFreeINTEL, cl_context, void*);
  EXTENSION(cl_int, clSetKernelArgMemPointerINTEL, cl_kernel, cl_uint, const void*);
  COMMAND(clEnqueueMemcpyINTEL, cl_bool, void*, const void*, size_t);
  COMMAND(clEnqueueMemFillINTEL, void*, const void*, size_t, size_t);

  cl_int* host = clHostMemAllocINTEL(context, NULL, kBytes, 0, NULL);
  cl_int* in = clDeviceMemAllocINTEL(context, device, NULL, kBytes, 0, NULL);
  cl_int* out = clSharedMemAllocINTEL(context, device, NULL, kBytes, 0, NULL);
  for (int i = 0; i < kCount; i++) host[i] = 3 * i;
  const cl_int amount = 5;
  CHECK(clEnqueueMemcpyINTEL(first, CL_FALSE, in, host, kBytes, 0, NULL, NULL));
  CHECK(clEnqueueMemFillINTEL(first, out, &amount, sizeof amount, kBytes, 0, NULL, NULL));
  cl_kernel add = clCreateKernel(program, "add", NULL);
  CHECK(clSetKernelArgMemPointerINTEL(add, 0, in + 32));
  CHECK(clSetKernelArgMemPointerINTEL(add, 1, out));
  CHECK(clSetKernelArg(add, 2, sizeof amount, &amount));
  launch(first, add, kCount / 2, NULL, NULL);
  CHECK(clEnqueueMemcpyINTEL(first, CL_TRUE, array, out, kBytes, 0, NULL, NULL));
  CHECK(clMemBlockingFreeINTEL(context, in));
  FILE* file = fopen("expected.raw", "wb");
  fwrite(array, 1, kBytes, file);
  fclose(file);
}

// Only a device that shares all of the host's memory, as a CPU does, can run this.
static void plainPointer(void) {
  cl_kernel tiny = clCreateKernel(program, "tiny", NULL);
  if (clSetKernelArgSVMPointer(tiny, 0, array) != CL_SUCCESS) exit(kUnsupported);
  const size_t one = 1;
  if (clEnqueueNDRangeKernel(first, tiny, 1, NULL, &one, NULL, 0, NULL, NULL) != CL_SUCCESS) {
    exit(kUnsupported);
  }
}

static void pointerInStruct(void) {
  buildSource(
      "typedef struct { long count; ulong address; } View;\n"
      "kernel void tiny(global int* out, View view) { out[0] = view.address != 0; }\n",
      NULL);
  const cl_ulong view[] = {1, (cl_ulong)clSVMAlloc(context, CL_MEM_READ_WRITE, kBytes, 0)};
  cl_kernel tiny = newKernel("tiny", newBuffer(0));
  CHECK(clSetKernelArg(tiny, 1, sizeof view, view));
  launch(first, tiny, 1, NULL, NULL);
}

// 1,024 floats are no whole number of triples.
static void ownTypes(void) {
  buildSource(
      "#if DOUBLES\n typedef double real;\n #else\n typedef float real;\n #endif\n"
      "typedef struct { float x, y, z; } Triple;\n"
      "kernel void thirds(global real* out, global const Triple* in) {\n"
      "  size_t i = get_global_id(0);\n"
      "  out[i] = (1 + i + in->x) / 3 * (1 + ERROR);\n"
      "}\n",
      "-DERROR=0");
  cl_kernel kernel = newKernel("thirds", newBuffer(0));
  cl_mem in = newBuffer(0);
  CHECK(clSetKernelArg(kernel, 1, sizeof in, &in));
  launch(first, kernel, kCount, NULL, NULL);
}

int main(int count, char** words) {
  static const Scenario kScenarios[] = {
      {"same-array", sameArray},
      {"two-halves", twoHalves},
      {"two-buffers-in-one-array", twoBuffersInOneArray},
      {"one-event-variable", oneEventVariable},
      {"without-const", withoutConst},
      {"linked", linked},
      {"from-binary", fromBinary},
      {"pitched-image", pitchedImage},
      {"unified", unified},
      {"plain-pointer", plainPointer},
      {"pointer-in-struct", pointerInStruct},
      {"own-types", ownTypes},
      {NULL, NULL},
  };
  setUp();
  first = newQueue(0);
  second = newQueue(0);
  const int status = runScenario(kScenarios, count, words);
  CHECK(clFinish(first));
  CHECK(clFinish(second));
  return status;
}
