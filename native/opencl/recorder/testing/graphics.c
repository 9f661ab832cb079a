// Takes objects from OpenGL and EGL, and gives them back. It needs graphics-layer.c beneath it.
#include "setup.h"
// After the version is chosen.
#include <CL/cl_egl.h>
#include <CL/cl_gl.h>

int main(void) {
  openDevice();
  cl_command_queue queue = newQueue(0);
  const cl_mem objects[] = {newBuffer(0), newBuffer(0)};
  cl_event acquired = NULL;
  CHECK(clEnqueueAcquireGLObjects(queue, 2, objects, 0, NULL, &acquired));
  CHECK(clEnqueueReleaseGLObjects(queue, 2, objects, 1, &acquired, NULL));
  CHECK(clEnqueueAcquireEGLObjectsKHR(queue, 1, objects, 0, NULL, NULL));
  CHECK(clEnqueueReleaseEGLObjectsKHR(queue, 1, objects, 0, NULL, NULL));
  CHECK(clEnqueueAcquireGLObjects(queue, 0, NULL, 0, NULL, NULL));
  CHECK(clEnqueueAcquireGLObjects(queue, 1, NULL, 0, NULL, NULL) != CL_INVALID_VALUE);
  CHECK(clFinish(queue));
  return 0;
}
