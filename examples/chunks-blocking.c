// Uploads, computes and downloads one chunk after another, and waits for each transfer.
//
//   cc -g -O2 chunks-blocking.c -o chunks -lOpenCL
//   clscope record -o chunks.json --capture-range steady -- ./chunks
//   clscope compare steady.workload.json --set independent=1
//
// chunks-overlapped.c is this program, rewritten as that advises on a GPU.
#include "chunks.h"

int main(int argc, char** argv) {
  const Job job = open_job(argc, argv);
  cl_command_queue queue = make_queue(&job);
  float* input = (float*)malloc(CHUNKS * job.bytes);
  float* output = (float*)malloc(CHUNKS * job.bytes);
  fill(&job, input, output);

  double pass_ms[MOST_PASSES];
  for (int pass = 0; pass < job.passes; pass++) {
    const double start = now_ms();
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
      const float* from = input + chunk * job.count;
      float* into = output + chunk * job.count;
      aim_kernel(&job, chunk);
      CHECK(clEnqueueWriteBuffer(queue, job.in[chunk], CL_TRUE, 0, job.bytes, from, 0, 0, 0));
      CHECK(clEnqueueNDRangeKernel(queue, job.kernel, 1, NULL, &job.count, NULL, 0, 0, 0));
      CHECK(clEnqueueReadBuffer(queue, job.out[chunk], CL_TRUE, 0, job.bytes, into, 0, 0, 0));
    }
    pass_ms[pass] = now_ms() - start;
  }
  report(&job, pass_ms, output);
  return 0;
}
