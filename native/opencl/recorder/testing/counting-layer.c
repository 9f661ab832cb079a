// A layer beneath the recorder, which prints how many copies were asked for an event.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <string.h>

static cl_icd_dispatch next;
static cl_icd_dispatch own;
static int eventCount;

static cl_int copy(cl_command_queue queue, cl_mem from, cl_mem to, size_t fromOffset,
                   size_t toOffset, size_t bytes, cl_uint waitCount, const cl_event* waits,
                   cl_event* event) {
  eventCount += event != NULL;
  return next.clEnqueueCopyBuffer(queue, from, to, fromOffset, toOffset, bytes, waitCount, waits,
                                  event);
}

__attribute__((destructor)) static void report(void) { printf("%d\n", eventCount); }

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void* value, size_t* sizeOut) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != NULL && room < sizeof version)) {
    return CL_INVALID_VALUE;
  }
  if (value != NULL) memcpy(value, &version, sizeof version);
  if (sizeOut != NULL) *sizeOut = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* target, cl_uint* countOut,
                   const cl_icd_dispatch** tableOut) {
  const cl_uint most = sizeof next / sizeof(void*);
  *countOut = count < most ? count : most;
  memcpy(&next, target, *countOut * sizeof(void*));
  own = next;
  own.clEnqueueCopyBuffer = copy;
  *tableOut = &own;
  return CL_SUCCESS;
}
