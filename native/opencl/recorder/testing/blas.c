// One call of CLBlast, whose commands are its own affair.
#include "setup.h"
// After setup.h, which chooses the version of OpenCL.
#include <clblast_c.h>

int main(void) {
  openDevice();
  cl_command_queue queue = newQueue(0);
  cl_float values[kCount];
  for (int i = 0; i < kCount; i++) values[i] = (cl_float)i;
  cl_mem x = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  cl_mem dot = newBuffer(0);
  CHECK(CLBlastSdot(16, dot, 0, x, 0, 1, x, 0, 1, &queue, NULL));
  CHECK(clEnqueueReadBuffer(queue, dot, CL_TRUE, 0, sizeof values[0], values, 0, NULL, NULL));
  printf("%g\n", values[0]);
  return 0;
}
