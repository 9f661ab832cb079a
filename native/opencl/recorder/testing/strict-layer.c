// Beneath the recorder, this layer reports on stderr the questions that harm on other drivers: one
// about the status of an unfinished event, which flushes AMD's queues, and any about an event from
// within a callback, where Rusticl holds that event's lock.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  void(CL_CALLBACK* function)(cl_event, cl_int, void*);
  void* data;
} Callback;

static cl_icd_dispatch below;
static cl_icd_dispatch table;
static _Thread_local int depth;

static cl_int getEventInfo(cl_event event, cl_event_info name, size_t room, void* value,
                           size_t* sizeOut) {
  if (depth > 0) fputs("asked in a callback\n", stderr);
  const cl_int status = below.clGetEventInfo(event, name, room, value, sizeOut);
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && value && *(cl_int*)value > CL_COMPLETE) {
    fputs("asked too early\n", stderr);
  }
  return status;
}

static void CL_CALLBACK runCallback(cl_event event, cl_int status, void* data) {
  const Callback* callback = data;
  depth++;
  callback->function(event, status, callback->data);
  depth--;
  free(data);
}

static cl_int setCallback(cl_event event, cl_int when,
                          void(CL_CALLBACK* function)(cl_event, cl_int, void*), void* data) {
  Callback* callback = malloc(sizeof *callback);
  *callback = (Callback){function, data};
  return below.clSetEventCallback(event, when, runCallback, callback);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void* value, size_t* sizeOut) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value && room < sizeof version)) return CL_INVALID_VALUE;
  if (value) memcpy(value, &version, sizeof version);
  if (sizeOut) *sizeOut = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch* target, cl_uint* countOut,
                   const cl_icd_dispatch** tableOut) {
  const size_t bytes = count * sizeof(void*);
  memcpy(&below, target, bytes < sizeof below ? bytes : sizeof below);
  table = below;
  table.clGetEventInfo = getEventInfo;
  table.clSetEventCallback = setCallback;
  *countOut = sizeof table / sizeof(void*);
  *tableOut = &table;
  return CL_SUCCESS;
}
