"""Uploads, doubles three times and downloads, through pyopencl."""
import numpy
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
values = numpy.arange(256, dtype=numpy.int32)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, values.nbytes)
source = "kernel void twice(global int* x) { x[get_global_id(0)] *= 2; }"
twice = cl.Program(context, source).build().twice
cl.enqueue_copy(queue, buffer, values)
for _ in range(3):
    twice(queue, values.shape, None, buffer)
cl.enqueue_copy(queue, values, buffer)
print(values[-1])
