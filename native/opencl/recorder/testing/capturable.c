// Launches a kernel with every kind of argument twice, and writes the first result to a file.
// It runs in a folder that holds include/scale.h.
#include "setup.h"

static const char* const kMix =
    "#include \"scale.h\"\n"
    "typedef struct { int add; float times; } Change;\n"
    "kernel void mix_all(global int* out, global const int* upper, constant int* hidden,\n"
    "    global int* absent, local int* scratch, Change change, float2 pair, ulong big,\n"
    "    read_only image2d_t image, sampler_t sampler) {\n"
    "  size_t i = get_global_id(0);\n"
    "  scratch[get_local_id(0)] = upper[i] + hidden[i];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  out[i] += scratch[7 - get_local_id(0)] * SCALE * change.times + change.add + pair.y +\n"
    "      (absent == 0) + big % 1000 + OFFSET +\n"
    "      read_imageui(image, sampler, (int2)(i, 1)).x;\n"
    "}\n";

int main(void) {
  openDevice();
  buildSource(kMix, "-I include -DOFFSET=3");
  cl_command_queue queue = newQueue(0);
  cl_mem out = newBuffer(0);
  const cl_buffer_region upperHalf = {kBytes / 2, kBytes / 2};
  cl_mem upper = clCreateSubBuffer(newBuffer(0), 0, CL_BUFFER_CREATE_TYPE_REGION, &upperHalf, NULL);
  cl_mem hidden = newBuffer(CL_MEM_HOST_NO_ACCESS);
  const struct {
    cl_int add;
    cl_float times;
  } change = {11, 2.0f};
  const cl_float2 pair = {{0.1f, 4.0f}};
  const cl_ulong big = 0xfffffffffffffff1;
  cl_int values[kCount];
  for (int i = 0; i < kCount; i++) values[i] = 3 * i;
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc size = {
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 4};
  cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &size, values, NULL);
  cl_sampler sampler =
      clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);

  cl_kernel kernel = newKernel("mix_all", out);
  CHECK(clSetKernelArg(kernel, 1, sizeof upper, &upper));
  CHECK(clSetKernelArg(kernel, 2, sizeof hidden, &hidden));
  CHECK(clSetKernelArg(kernel, 3, sizeof(cl_mem), NULL));
  CHECK(clSetKernelArg(kernel, 4, 8 * sizeof(cl_int), NULL));
  CHECK(clSetKernelArg(kernel, 5, sizeof change, &change));
  CHECK(clSetKernelArg(kernel, 6, sizeof pair, &pair));
  CHECK(clSetKernelArg(kernel, 7, sizeof big, &big));
  CHECK(clSetKernelArg(kernel, 8, sizeof image, &image));
  CHECK(clSetKernelArg(kernel, 9, sizeof sampler, &sampler));

  // The launch's input is not there until the host opens this gate, after the enqueue.
  cl_event gate = clCreateUserEvent(context, NULL);
  CHECK(clEnqueueWriteBuffer(queue, out, CL_FALSE, 0, kBytes, values, 1, &gate, NULL));
  const size_t offset = 8;
  const size_t global = 256;
  const size_t local = 8;
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &global, &local, 0, NULL, NULL));
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, kBytes, values, 0, NULL, NULL));
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &global, &local, 0, NULL, NULL));
  CHECK(clFinish(queue));

  FILE* file = fopen("expected.raw", "wb");
  fwrite(values, 1, kBytes, file);
  return fclose(file);
}
