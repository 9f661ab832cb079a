// No driver that the tests have shares objects with OpenGL. Beneath the recorder, this layer
// answers each acquire and release with a marker, so that there is a real event to time.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <string.h>

static cl_icd_dispatch table;

static cl_int handOver(cl_command_queue queue, cl_uint count, const cl_mem* memories,
                       cl_uint waitCount, const cl_event* waits, cl_event* event) {
  if (count == 0) return CL_SUCCESS;
  if (memories == NULL) return CL_INVALID_VALUE;
  return table.clEnqueueMarkerWithWaitList(queue, waitCount, waits, event);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void* value, size_t* sizeOut) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value && room < sizeof version)) return CL_INVALID_VALUE;
  if (value) memcpy(value, &version, sizeof version);
  if (sizeOut) *sizeOut = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* below, cl_uint* countOut,
                   const cl_icd_dispatch** tableOut) {
  const size_t bytes = count * sizeof(void*);
  memcpy(&table, below, bytes < sizeof table ? bytes : sizeof table);
  table.clEnqueueAcquireGLObjects = table.clEnqueueReleaseGLObjects = handOver;
  table.clEnqueueAcquireEGLObjectsKHR = table.clEnqueueReleaseEGLObjectsKHR = handOver;
  *countOut = sizeof table / sizeof(void*);
  *tableOut = &table;
  return CL_SUCCESS;
}
