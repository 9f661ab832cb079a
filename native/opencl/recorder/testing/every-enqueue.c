// One of each command. every-enqueue.driver.test.ts lists what each must look like.
#include "setup.h"

#define NO_EVENTS 0, NULL, NULL

static cl_command_queue queue;
static cl_int host[kCount];

static void CL_CALLBACK doNothing(void* arguments) { (void)arguments; }

static void buffers(cl_mem a, cl_mem b) {
  const cl_buffer_region upperHalf = {kBytes / 2, kBytes / 2};
  cl_mem part = clCreateSubBuffer(b, 0, CL_BUFFER_CREATE_TYPE_REGION, &upperHalf, NULL);
  const size_t origin[] = {8, 1, 0};
  const size_t zero[] = {0, 0, 0};
  const size_t region[] = {16, 2, 1};
  CHECK(clEnqueueWriteBuffer(queue, a, CL_FALSE, 16, 64, host, NO_EVENTS));
  CHECK(clEnqueueReadBuffer(queue, part, CL_TRUE, 8, 32, host, NO_EVENTS));
  CHECK(clEnqueueWriteBufferRect(queue, a, CL_TRUE, origin, zero, region, 64, 0, 0, 0, host,
                                 NO_EVENTS));
  CHECK(
      clEnqueueReadBufferRect(queue, a, CL_TRUE, zero, zero, region, 0, 0, 0, 0, host, NO_EVENTS));
  CHECK(clEnqueueCopyBuffer(queue, a, part, 4, 12, 100, NO_EVENTS));
  CHECK(clEnqueueCopyBufferRect(queue, a, b, zero, origin, region, 0, 0, 32, 0, NO_EVENTS));
  CHECK(clEnqueueFillBuffer(queue, b, host, 4, 128, 256, NO_EVENTS));
  CHECK(clEnqueueMigrateMemObjects(queue, 1, &a, 0, NO_EVENTS));

  cl_mem pinned = newBuffer(CL_MEM_ALLOC_HOST_PTR);
  char* mapped = clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_WRITE, 0, 512, NO_EVENTS, NULL);
  CHECK(clEnqueueWriteBuffer(queue, a, CL_FALSE, 0, 128, mapped + 64, NO_EVENTS));
  CHECK(clEnqueueUnmapMemObject(queue, pinned, mapped, NO_EVENTS));

  const size_t offset[] = {4, 0};
  const size_t global[] = {64, 1};
  const size_t local[] = {8, 1};
  CHECK(clEnqueueNDRangeKernel(queue, newAdd(a, part, 1), 2, offset, global, local, NO_EVENTS));
  CHECK(clEnqueueTask(queue, newKernel("tiny", a), NO_EVENTS));
}

static void images(cl_mem buffer) {
  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc size = {
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8};
  cl_mem a = clCreateImage(context, 0, &format, &size, NULL, NULL);
  cl_mem b = clCreateImage(context, 0, &format, &size, NULL, NULL);
  const size_t zero[] = {0, 0, 0};
  const size_t whole[] = {8, 8, 1};
  const size_t origin[] = {2, 3, 0};
  const size_t row[] = {4, 1, 1};
  size_t pitch = 0;
  CHECK(clEnqueueWriteImage(queue, a, CL_TRUE, zero, whole, 0, 0, host, NO_EVENTS));
  CHECK(clEnqueueReadImage(queue, a, CL_TRUE, origin, row, 0, 0, host, NO_EVENTS));
  CHECK(clEnqueueFillImage(queue, b, host, zero, whole, NO_EVENTS));
  CHECK(clEnqueueCopyImage(queue, a, b, zero, origin, row, NO_EVENTS));
  CHECK(clEnqueueCopyImageToBuffer(queue, a, buffer, zero, whole, 64, NO_EVENTS));
  CHECK(clEnqueueCopyBufferToImage(queue, buffer, b, 0, origin, row, NO_EVENTS));
  void* mapped =
      clEnqueueMapImage(queue, a, CL_TRUE, CL_MAP_READ, zero, whole, &pitch, NULL, NO_EVENTS, NULL);
  CHECK(clEnqueueUnmapMemObject(queue, a, mapped, NO_EVENTS));
}

static void ordering(void) {
  cl_event events[3] = {clCreateUserEvent(context, NULL)};
  CHECK(clEnqueueMarkerWithWaitList(queue, 1, events, &events[1]));
  CHECK(clEnqueueBarrierWithWaitList(queue, 2, events, NULL));
  CHECK(clSetUserEventStatus(events[0], CL_COMPLETE));
  CHECK(clEnqueueMarker(queue, &events[2]));
  CHECK(clEnqueueBarrier(queue));
}

static void svm(void) {
  char* a = clSVMAlloc(context, CL_MEM_READ_WRITE, kBytes, 0);
  char* b = clSVMAlloc(context, CL_MEM_READ_WRITE, kBytes, 0);
  CHECK(clEnqueueSVMMemFill(queue, a, host, 4, kBytes, NO_EVENTS));
  CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, a + 128, host, 64, NO_EVENTS));
  CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, b, a + 256, 32, NO_EVENTS));
  CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, host, b, 16, NO_EVENTS));
  CHECK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, a, 512, NO_EVENTS));
  CHECK(clEnqueueSVMUnmap(queue, a, NO_EVENTS));
  cl_kernel tiny = newKernel("tiny", NULL);
  CHECK(clSetKernelArgSVMPointer(tiny, 0, b + 1024));
  launch(queue, tiny, 1, NULL, NULL);
  CHECK(clEnqueueSVMMigrateMem(queue, 1, (const void**)&a, NULL, 0, NO_EVENTS));
  CHECK(clEnqueueSVMFree(queue, 1, (void**)&b, NULL, NULL, NO_EVENTS));
}

// Its arguments name the optional parts to run.
int main(int count, char** words) {
  setUp();
  queue = newQueue(0);
  cl_mem a = newBuffer(0);
  buffers(a, newBuffer(0));
  images(a);
  ordering();
  for (int i = 1; i < count; i++) {
    if (strcmp(words[i], "svm") == 0) svm();
    if (strcmp(words[i], "wait") == 0) {
      cl_event marker = NULL;
      CHECK(clEnqueueMarker(queue, &marker));
      CHECK(clEnqueueWaitForEvents(queue, 1, &marker));
    }
    if (strcmp(words[i], "native") == 0) {
      cl_device_exec_capabilities kinds = 0;
      clGetDeviceInfo(device, CL_DEVICE_EXECUTION_CAPABILITIES, sizeof kinds, &kinds, NULL);
      if ((kinds & CL_EXEC_NATIVE_KERNEL) == 0) return kUnsupported;
      CHECK(clEnqueueNativeKernel(queue, doNothing, host, 4, 0, NULL, NULL, NO_EVENTS));
    }
  }
  CHECK(clFinish(queue));
  return 0;
}
