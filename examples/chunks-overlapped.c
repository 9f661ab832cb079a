// chunks-blocking.c with the changes that clscope advises for `queues:3+pinned`: the host's data
// is pinned, no transfer blocks, and the chunks are dealt over three in-order queues.
#include "chunks.h"

enum { QUEUES = 3 };

static float* allocate_pinned(const Job* job, cl_command_queue queue, size_t bytes) {
  cl_int status = CL_SUCCESS;
  cl_mem owner = clCreateBuffer(job->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &status);
  CHECK(status);
  void* memory = clEnqueueMapBuffer(queue, owner, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                    NULL, NULL, &status);
  CHECK(status);
  return (float*)memory;
}

int main(int argc, char** argv) {
  const Job job = open_job(argc, argv);
  cl_command_queue queues[QUEUES];
  for (int i = 0; i < QUEUES; i++) queues[i] = make_queue(&job);
  float* input = allocate_pinned(&job, queues[0], CHUNKS * job.bytes);
  float* output = allocate_pinned(&job, queues[0], CHUNKS * job.bytes);
  fill(&job, input, output);

  double pass_ms[MOST_PASSES];
  for (int pass = 0; pass < job.passes; pass++) {
    const double start = now_ms();
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
      cl_command_queue queue = queues[chunk % QUEUES];
      const float* from = input + chunk * job.count;
      float* into = output + chunk * job.count;
      aim_kernel(&job, chunk);
      CHECK(clEnqueueWriteBuffer(queue, job.in[chunk], CL_FALSE, 0, job.bytes, from, 0, 0, 0));
      CHECK(clEnqueueNDRangeKernel(queue, job.kernel, 1, NULL, &job.count, NULL, 0, 0, 0));
      CHECK(clEnqueueReadBuffer(queue, job.out[chunk], CL_FALSE, 0, job.bytes, into, 0, 0, 0));
    }
    for (int i = 0; i < QUEUES; i++) CHECK(clFlush(queues[i]));
    for (int i = 0; i < QUEUES; i++) CHECK(clFinish(queues[i]));
    pass_ms[pass] = now_ms() - start;
  }
  report(&job, pass_ms, output);
  return 0;
}
